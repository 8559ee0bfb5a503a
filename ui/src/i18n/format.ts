import type { Usage } from "../backend";
import { t } from "./index.svelte";

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function formatCount(count: number): string {
  if (count < 1000) return String(count);
  if (count < 999_500) return `${Number((count / 1000).toFixed(count < 10_000 ? 1 : 0))}k`;
  return `${Number((count / 1_000_000).toFixed(1))}M`;
}

export function formatTime(milliseconds: number): string {
  return new Date(milliseconds).toLocaleTimeString(t.locale, { hour12: false });
}

/** Tokens and estimated cost, as far as they are known. */
export function formatUsage({ input_tokens, output_tokens, cost_usd }: Usage): string {
  const tokens = input_tokens + output_tokens;
  const cost = cost_usd ? `≈ $${Math.max(cost_usd, 0.0001).toFixed(cost_usd < 0.1 ? 4 : 2)}` : "";
  return dotted(tokens > 0 && t.common.tokens(formatCount(tokens)), cost);
}

/** Joins the parts that are present. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

export function fileName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** A path inside the folder without that folder in front. Any other path stays whole. */
export function withinProject(path: string, folder: string | null): string {
  const inside = folder !== null && path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length));
  return inside ? path.slice(folder.length + 1) : path;
}
