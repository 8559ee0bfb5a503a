import { expect, test } from "vitest";
import type { JsonValue } from "../backend";
import { readForm, toFormFields, type Entered } from "./form";

function enter(schema: JsonValue, entered?: Entered, required = false) {
  const fields = toFormFields({ properties: { field: schema }, required: required ? ["field"] : [] });
  const { values, faults } = readForm(fields, entered === undefined ? [] : [entered]);
  return faults[0] ?? values;
}

const titled = [
  { const: "a", title: "Assam" },
  { const: "b", title: "Bancha" },
];

test("defaults come back as they were given", () => {
  const schemas: { default: JsonValue; [key: string]: JsonValue }[] = [
    { type: "string", default: "42" },
    { type: "number", default: 0 },
    { type: "boolean", default: true },
    { type: "string", oneOf: titled, default: "b" },
    { type: "array", items: { anyOf: titled }, default: ["a"] },
    { anyOf: [{ type: "integer" }, { type: "null" }], default: 7 },
    { type: "object", default: { a: 1 } },
  ];
  for (const schema of schemas) expect(enter(schema)).toEqual({ field: schema.default });
});

test("choices show their titles", () => {
  const properties = { old: { enum: ["a", "b"], enumNames: ["Assam"] }, titled: { oneOf: titled } };
  const titles = toFormFields({ properties }).map(({ choices }) => choices.map(({ title }) => title));
  expect(titles).toEqual([
    ["Assam", "b"],
    ["Assam", "Bancha"],
  ]);
});

test("each rule is checked, at its bounds", () => {
  expect(enter({ type: "string" }, " ", true)).toEqual({ type: "required" });
  expect(enter({ type: "string" }, "")).toEqual({});
  expect(enter({ type: "string", maxLength: 2 }, "茶🍵")).toEqual({ field: "茶🍵" });
  expect(enter({ type: "string", minLength: 3 }, "茶🍵")).toEqual({ type: "short", bound: 3 });
  expect(enter({ type: "integer" }, "1.5")).toEqual({ type: "integer" });
  expect(enter({ type: "integer", minimum: 0, maximum: 0 }, "0")).toEqual({ field: 0 });
  expect(enter({ type: "number", maximum: 1 }, "1.1")).toEqual({ type: "large", bound: 1 });
  expect(enter({ type: "string", format: "email" }, "ada")).toEqual({ type: "email" });
  expect(enter({ type: "string", format: "date" }, "2027-02-30")).toEqual({ type: "date" });
  expect(enter({ type: "string", format: "date-time" }, "2027-02-03T10:00:00+08:00")).toHaveProperty("field");
  expect(enter({ type: "string", format: "constructor" }, "any")).toEqual({ field: "any" });
  const many = { type: "array", items: { anyOf: titled }, default: ["a"] };
  expect(enter(many, [])).toEqual({ field: [] });
  expect(enter({ ...many, minItems: 1 }, [])).toEqual({ type: "few", bound: 1 });
});
