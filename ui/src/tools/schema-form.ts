// Turns a tool's input schema into fields, and what was typed into arguments.

import type { JsonValue } from "../backend";
import { isObject, type JsonObject } from "./json";

interface Field {
  name: string;
  /** Anything that has no simple control is typed as JSON. */
  kind: "string" | "number" | "integer" | "choice" | "json";
  required: boolean;
  description: string;
  /** The default, or the shape that is expected. */
  placeholder: string;
  choices: JsonValue[];
}

/** What is typed into each field, by name. A choice is held as its JSON. */
type Entries = Record<string, string>;
export type FieldProblem = "required" | "number" | "integer" | "json";

const MOST_HOPS = 8;

/** Follows local references, and looks through "this or null", which is how Python servers write an optional value. */
export function resolve(schema: JsonValue | undefined, root: JsonValue, hops = 0): JsonObject {
  if (!isObject(schema) || hops > MOST_HOPS) return {};
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  if (typeof $ref === "string" && $ref.startsWith("#/")) {
    const path = $ref.split("/").slice(1);
    const target = path.reduce<JsonValue | undefined>((node, key) => (isObject(node) ? node[key] : undefined), root);
    return { ...resolve(target, root, hops + 1), ...own };
  }
  const options = anyOf ?? oneOf ?? allOf;
  const real = Array.isArray(options) ? options.filter((option) => !isObject(option) || option.type !== "null") : [];
  return real.length === 1 ? { ...resolve(real[0], root, hops + 1), ...own } : own;
}

function toField(name: string, schema: JsonObject, required: boolean): Field {
  const types = [schema.type].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  const choices = Array.isArray(schema.enum) ? schema.enum : type === "boolean" ? [true, false] : [];
  const simple = type === "string" || type === "number" || type === "integer" ? type : "json";
  const shape = type === "array" ? "[ … ]" : type === "object" ? "{ … }" : simple === "json" ? "JSON" : "";
  return {
    name,
    kind: choices.length > 0 ? "choice" : simple,
    required,
    description: typeof schema.description === "string" ? schema.description : "",
    placeholder: schema.default === undefined || schema.default === null ? shape : showValue(schema.default),
    choices,
  };
}

export const showValue = (value: JsonValue) => (typeof value === "string" ? value : JSON.stringify(value));

export function toFields(root: JsonValue): Field[] {
  const { properties, required } = resolve(root, root);
  if (!isObject(properties)) return [];
  return Object.entries(properties).map(([name, schema]) =>
    toField(name, resolve(schema, root), Array.isArray(required) && required.includes(name)),
  );
}

function readField({ kind }: Field, text: string): { value: JsonValue } | FieldProblem {
  if (kind === "string") return { value: text };
  if (kind === "number") return Number.isFinite(Number(text)) ? { value: Number(text) } : "number";
  if (kind === "integer") return Number.isSafeInteger(Number(text)) ? { value: Number(text) } : "integer";
  try {
    return { value: JSON.parse(text) as JsonValue };
  } catch {
    return "json";
  }
}

/** An empty field is left out, so that the server's own default applies. */
export function toArguments(fields: Field[], entries: Entries) {
  const values: [string, JsonValue][] = [];
  const problems = new Map<string, FieldProblem>();
  for (const field of fields) {
    const text = entries[field.name] ?? "";
    if ((field.kind === "string" ? text : text.trim()) === "") {
      if (field.required) problems.set(field.name, "required");
      continue;
    }
    const read = readField(field, text);
    if (typeof read === "string") problems.set(field.name, read);
    else values.push([field.name, read.value]);
  }
  return { values: Object.fromEntries(values), problems };
}

export function toEntries(fields: Field[], values: JsonObject): Entries {
  const given = new Map(Object.entries(values));
  return Object.fromEntries(
    fields.map(({ name, kind }) => {
      const value = given.get(name);
      return [name, value === undefined ? "" : kind === "string" ? showValue(value) : JSON.stringify(value)];
    }),
  );
}
