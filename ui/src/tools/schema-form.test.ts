import { expect, test } from "vitest";
import type { JsonValue } from "../backend";
import { toArguments, toEntries, toFields } from "./schema-form";

const fields = toFields({
  type: "object",
  required: ["path"],
  $defs: { Order: { type: "string", enum: ["up", "down"] }, Loop: { $ref: "#/$defs/Loop" } },
  properties: {
    path: { type: "string" },
    limit: { anyOf: [{ type: "integer" }, { type: "null" }], default: 10 },
    ratio: { type: ["number", "null"] },
    deep: { type: "boolean" },
    order: { $ref: "#/$defs/Order", description: "Which way" },
    tags: { type: "array" },
    either: { anyOf: [{ type: "string" }, { type: "number" }] },
    loop: { $ref: "#/$defs/Loop" },
    anything: true,
  },
});

test("each property gets the simplest control that can hold it", () => {
  expect(fields.map(({ kind }) => kind)).toEqual([
    "string",
    "integer",
    "number",
    "choice",
    "choice",
    "json",
    "json",
    "json",
    "json",
  ]);
  expect(fields[1]).toMatchObject({ name: "limit", required: false, placeholder: "10" });
  expect(fields[4]).toMatchObject({ choices: ["up", "down"], description: "Which way" });
});

test.each<JsonValue>([null, true, "text", {}, { properties: 3 }])("the schema %j has no fields", (schema) => {
  expect(toFields(schema)).toEqual([]);
});

test("values get their types, text stays as typed, and empty fields are left out", () => {
  const { values, problems } = toArguments(fields, {
    path: " 007 ",
    limit: " 0 ",
    ratio: " ",
    deep: "false",
    order: '"up"',
    tags: '["酒店"]',
  });
  expect(values).toEqual({ path: " 007 ", limit: 0, deep: false, order: "up", tags: ["酒店"] });
  expect(problems.size).toBe(0);
});

test("each fault is named at its field", () => {
  const { problems } = toArguments(fields, { limit: "1.5", ratio: "1,5", tags: "[1," });
  expect(Object.fromEntries(problems)).toEqual({ path: "required", limit: "integer", ratio: "number", tags: "json" });
});

test("arguments survive the way to the form and back", () => {
  const values = { path: "a\nb", limit: 3, deep: true, order: "down", tags: [{ a: null }], either: "5" };
  expect(toArguments(fields, toEntries(fields, values)).values).toEqual(values);
});
