// Turns the schema of a server's form into fields, and checks what was entered.

import type { JsonValue } from "../backend";
import { isObject, type JsonObject } from "../tools/json";
import { resolve, showValue } from "../tools/schema-form";

export interface FormField {
  name: string;
  title: string;
  description: string;
  /** The protocol allows no nested value. A server that asks for one anyway gets a field for JSON. */
  kind: "text" | "number" | "integer" | "switch" | "one" | "many" | "json";
  required: boolean;
  format: Format | undefined;
  /** Bounds on the value, on its length, or on the number of choices. */
  least: number | undefined;
  most: number | undefined;
  /** Each value is held as its JSON. */
  choices: { value: string; title: string }[];
  initial: Entered;
}

export type Entered = string | boolean | string[];
export type Fault =
  | { type: "required" | "number" | "integer" | "json" | Format }
  | { type: "small" | "large" | "short" | "long" | "few" | "many"; bound: number };

const isDate = (text: string) =>
  /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && new Date(text).toISOString().startsWith(text);

const formats = {
  email: (text: string) => /^[^\s@]+@[^\s@]+$/.test(text),
  uri: (text: string) => /^[a-z][a-z\d+.-]*:\S+$/i.test(text),
  date: isDate,
  "date-time": (text: string) =>
    isDate(text.slice(0, 10)) && /^T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i.test(text.slice(10)),
};
type Format = keyof typeof formats;

const listOf = (value: JsonValue | undefined) => (Array.isArray(value) ? value : []);
const textOf = (value: JsonValue | undefined) => (typeof value === "string" ? value : "");
const firstNumber = (...values: (JsonValue | undefined)[]) => values.find((value) => typeof value === "number");

/** From `enum`, with or without `enumNames`, or from titled constants. */
function choicesOf(schema: JsonValue | undefined, root: JsonValue): FormField["choices"] {
  const resolved = resolve(schema, root);
  const names = listOf(resolved.enumNames);
  const constants = isObject(schema) ? listOf(schema.oneOf ?? schema.anyOf).filter(isObject) : [];
  const pairs = [
    ...listOf(resolved.enum).map((value, index) => [value, names[index]]),
    ...constants.map((option) => [option.const, option.title]),
  ];
  return pairs.flatMap(([value, title]) =>
    value === undefined || value === null
      ? []
      : [{ value: JSON.stringify(value), title: textOf(title) || showValue(value) }],
  );
}

function kindOf(type: JsonValue | undefined, hasChoices: boolean): FormField["kind"] {
  if (hasChoices) return type === "array" ? "many" : "one";
  if (type === "number" || type === "integer") return type;
  if (type === "boolean") return "switch";
  return type === "array" || type === "object" ? "json" : "text";
}

function initialOf(kind: FormField["kind"], preset: JsonValue | undefined): Entered {
  if (kind === "switch") return preset === true;
  if (kind === "many") return listOf(preset).map((value) => JSON.stringify(value));
  if (preset === undefined || preset === null) return "";
  return kind === "text" ? showValue(preset) : JSON.stringify(preset);
}

export function toFormFields(root: JsonValue): FormField[] {
  const { properties, required } = resolve(root, root);
  return Object.entries(isObject(properties) ? properties : {}).map(([name, written]) => {
    const schema = resolve(written, root);
    const type = [schema.type].flat().find((type) => type !== "null");
    const choices = choicesOf(type === "array" ? schema.items : written, root);
    const kind = kindOf(type, choices.length > 0);
    return {
      name,
      title: textOf(schema.title) || name,
      description: textOf(schema.description),
      kind,
      required: listOf(required).includes(name),
      format: Object.hasOwn(formats, textOf(schema.format)) ? (schema.format as Format) : undefined,
      least: firstNumber(schema.minimum, schema.minLength, schema.minItems),
      most: firstNumber(schema.maximum, schema.maxLength, schema.maxItems),
      choices,
      initial: initialOf(kind, schema.default),
    };
  });
}

type Read = { value: JsonValue | undefined } | Fault;

function within(
  { least, most }: FormField,
  size: number,
  value: JsonValue,
  measure: "value" | "length" | "count",
): Read {
  const [under, over] = ({ value: ["small", "large"], length: ["short", "long"], count: ["few", "many"] } as const)[
    measure
  ];
  if (least !== undefined && size < least) return { type: under, bound: least };
  return most !== undefined && size > most ? { type: over, bound: most } : { value };
}

function read(field: FormField, entered: Entered): Read {
  if (typeof entered === "boolean") return { value: entered };
  if (Array.isArray(entered)) {
    const isUntouched = entered.length === 0 && listOf(field.initial).length === 0 && !field.required;
    const values = entered.map((choice) => JSON.parse(choice) as JsonValue);
    return isUntouched ? { value: undefined } : within(field, values.length, values, "count");
  }
  if (entered.trim() === "") return field.required ? { type: "required" } : { value: undefined };
  if (field.kind === "text") {
    if (field.format && !formats[field.format](entered)) return { type: field.format };
    return within(field, [...entered].length, entered, "length");
  }
  if (field.kind === "number" || field.kind === "integer") {
    const number = Number(entered);
    const isValid = field.kind === "number" ? Number.isFinite(number) : Number.isSafeInteger(number);
    return isValid ? within(field, number, number, "value") : { type: field.kind };
  }
  try {
    return { value: JSON.parse(entered) as JsonValue };
  } catch {
    return { type: "json" };
  }
}

/** `entered` is in the order of the fields. An empty field is left out, and then gets its default. */
export function readForm(fields: FormField[], entered: Entered[]): { values: JsonObject; faults: (Fault | null)[] } {
  const values: [string, JsonValue][] = [];
  const faults = fields.map((field, index) => {
    const result = read(field, entered[index] ?? field.initial);
    if ("type" in result) return result;
    if (result.value !== undefined) values.push([field.name, result.value]);
    return null;
  });
  return { values: Object.fromEntries(values), faults };
}
