import type { Draft, Item } from "../backend";

export type ItemOf<Type extends Item["type"]> = Extract<Item, { type: Type }>;
export type Call = ItemOf<"call">;

/** One entry of the message list. Calls that follow one another share a card. */
export type Row =
  | ItemOf<"user" | "summary">
  /** `answer` is the turn's last text from the model. */
  | { type: "end"; id: number; item: ItemOf<"end">; answer?: string }
  | { type: "calls"; id: number; calls: Call[] }
  /** With no `item`, it is the draft. */
  | { type: "assistant"; id: string; item?: Draft };

/** An answer is named after what precedes it, so that the stored item takes over the draft's row without a redraw. */
const answerId = (before: Item | undefined) => `after ${before?.id}`;

/** A card is drawn whole, so a very long run of calls is split to keep the list windowed. */
const CALLS_PER_CARD = 50;

export function toRows(items: Item[], drafting: boolean): Row[] {
  const rows: Row[] = [];
  let answer: ItemOf<"assistant"> | undefined;
  for (const [index, item] of items.entries()) {
    const last = rows.at(-1);
    if (item.type === "assistant") {
      answer = item;
      if (item.text.trim() || item.reasoning.trim())
        rows.push({ type: "assistant", id: answerId(items[index - 1]), item });
    } else if (item.type === "end") {
      rows.push({ type: "end", id: item.id, item, answer: answer?.turn === item.turn ? answer.text : undefined });
    } else if (item.type !== "call") {
      rows.push(item);
    } else if (last?.type === "calls" && last.calls.length < CALLS_PER_CARD) {
      last.calls.push(item);
    } else {
      rows.push({ type: "calls", id: item.id, calls: [item] });
    }
  }
  if (drafting) rows.push({ type: "assistant", id: answerId(items.at(-1)) });
  return rows;
}

const wentWell = ({ outcome, problem, has_view }: Call) => outcome === "ok" && !problem && !has_view;

/** Successful calls of one tool in a row fold into one line. Any other outcome, or a view, keeps a line of its own. */
export function toRuns(calls: Call[]): [Call, ...Call[]][] {
  const runs: [Call, ...Call[]][] = [];
  for (const call of calls) {
    const run = runs.at(-1);
    const alike = run?.[0].server === call.server && run[0].tool === call.tool;
    if (alike && wentWell(run[0]) && wentWell(call)) run.push(call);
    else runs.push([call]);
  }
  return runs;
}
