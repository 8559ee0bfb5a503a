import { toProblem, type JsonValue } from "../backend";
import { t } from "../i18n/index.svelte";

export type JsonObject = Record<string, JsonValue>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Throws an error that is fit to show. */
export function parseArguments(text: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(t.common.notJson(toProblem(error).message), { cause: error });
  }
  if (!isObject(value)) throw new Error(t.common.notAnObject);
  return value;
}
