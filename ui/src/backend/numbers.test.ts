import { expect, test } from "vitest";
import { roundedNumberIn } from "./numbers";

test("a 64-bit id is found at any depth", () => {
  for (const id of ["1234567890123456789", "-9007199254740993", "18446744073709551615"]) {
    expect(roundedNumberIn(JSON.parse(`{"a":[0,{"id":${id}}]}`))).toBe(Number(id));
  }
});

test("exact numbers, measures and texts pass", () => {
  expect(roundedNumberIn([9007199254740991, 0.1, 6.02e23, "1234567890123456789", null])).toBeUndefined();
});
