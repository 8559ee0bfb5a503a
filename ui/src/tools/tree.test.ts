import { expect, test } from "vitest";
import { asTree } from "./tree";

test.each(['{"a": [1, null]}', " [0.30000000000000004]", '{"id": "\\"1234567890123456789"}'])(
  "%s is a tree",
  (text) => {
    expect(asTree(text)).toEqual(JSON.parse(text));
  },
);

test.each(["[note] words", "{}", "7", '{"id": 1234567890123456789}', "[1e999]"])("%s stays text", (text) => {
  expect(asTree(text)).toBeNull();
});
