/** A whole number that Rust would keep exactly, but that JavaScript may have rounded, such as a 64-bit id. */
export function roundedNumberIn(value: unknown): number | undefined {
  if (typeof value === "number") {
    return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 64 ? value : undefined;
  }
  if (typeof value !== "object" || value === null) return undefined;
  return Object.values(value).map(roundedNumberIn).find(Boolean);
}
