import { expect, test } from "vitest";
import { mentionAt } from "./mention";

test.each([
  ["/m|", { mark: "/", typed: "m", start: 0 }],
  ["see @src/ma| now", { mark: "@", typed: "src/ma", start: 4 }],
  ["请看@说明|", { mark: "@", typed: "说明", start: 2 }],
  ["@node_modules/@types|", { mark: "@", typed: "node_modules/@types", start: 0 }],
  [`${"x ".repeat(500)}@|`, { mark: "@", typed: "", start: 1000 }],
  ["ada@example.com|", null],
  ["/etc/hosts is|", null],
  ["either /or|", null],
  ["@done |", null],
])("%#", (marked, mention) => {
  expect(mentionAt(marked.replace("|", ""), marked.indexOf("|"))).toEqual(mention);
});
