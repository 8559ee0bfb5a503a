import type { JsonValue } from "../backend";
import { t } from "../i18n/index.svelte";

export type JsonObject = Record<string, JsonValue>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Throws an error that is fit to show. */
export function parseArguments(text: string): JsonObject {
  const value: unknown = JSON.parse(text);
  if (!isObject(value)) throw new Error(t.common.notAnObject);
  return value;
}
