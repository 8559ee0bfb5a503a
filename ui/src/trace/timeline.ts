import type { Item } from "../backend";
import type { ItemOf } from "../chat/rows";
import { callIntervals } from "../chat/timing";

export interface Span {
  item: ItemOf<"assistant" | "call">;
  /** Fractions of the turn's time. */
  start: number;
  length: number;
}

interface TurnTrace {
  id: string;
  at_ms: number;
  duration_ms: number;
  question?: string;
  end?: ItemOf<"end">;
  spans: Span[];
}

function toTurn(id: string, items: Item[]): TurnTrace {
  const calls = callIntervals(items.filter((item) => item.type === "call"));
  // A model step is stamped when it ends.
  const intervalOf = (item: Item) =>
    calls.get(item.id) ?? { start: item.at_ms - (item.type === "assistant" ? item.duration_ms : 0), end: item.at_ms };
  const at_ms = Math.min(...items.map((item) => intervalOf(item).start));
  const duration_ms = Math.max(...items.map((item) => intervalOf(item).end)) - at_ms;
  const whole = Math.max(duration_ms, 1);
  const spans = items
    .filter((item) => item.type === "assistant" || item.type === "call")
    .map((item) => ({
      item,
      start: (intervalOf(item).start - at_ms) / whole,
      length: (item.duration_ms ?? 0) / whole,
    }));
  const question = items.find((item) => item.type === "user")?.text;
  return { id, at_ms, duration_ms, question, end: items.find((item) => item.type === "end"), spans };
}

/** Newest turn first. */
export function toTimeline(items: Item[]): TurnTrace[] {
  const turns = new Map<string, Item[]>();
  for (const item of items) {
    const others = turns.get(item.turn);
    if (others) others.push(item);
    else turns.set(item.turn, [item]);
  }
  return [...turns].map(([id, own]) => toTurn(id, own)).reverse();
}
