import type { Mark } from "./sources";

/** A mark and the letters typed after it. It spans from `start` to the caret. */
export interface Mention {
  mark: Mark;
  typed: string;
  start: number;
}

const LONGEST = 200;

/** `/` counts only at the start of a message, and `@` anywhere but inside a word, as in an email address. */
export function mentionAt(text: string, caret: number): Mention | null {
  const from = Math.max(0, caret - LONGEST);
  const before = text.slice(from, caret);
  if (from === 0 && /^\/\S*$/.test(before)) return { mark: "/", typed: before.slice(1), start: 0 };
  const found = /(?<![\w/.@])@\S*$/.exec(before);
  return found && { mark: "@", typed: found[0].slice(1), start: from + found.index };
}
