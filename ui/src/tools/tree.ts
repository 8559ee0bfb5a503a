import type { JsonValue } from "../backend";
import type { JsonObject } from "./json";

export type Branch = JsonObject | JsonValue[];

export function isBranch(value: unknown): value is Branch {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** The text as a tree, if it is a JSON object or array that a tree would show truly. */
export function asTree(text: string): Branch | null {
  if (!/^\s*[[{]/.test(text)) return null;
  try {
    const value: unknown = JSON.parse(text);
    return isBranch(value) && !hasLongNumber(text) ? value : null;
  } catch {
    return null;
  }
}

/** JavaScript would round a number such as a 64-bit id. */
function hasLongNumber(json: string): boolean {
  const bare = json.replace(/"(?:[^"\\]|\\.)*"/g, "");
  return /(?<![.\d])\d{16}|[eE]\+?\d{3}/.test(bare);
}
