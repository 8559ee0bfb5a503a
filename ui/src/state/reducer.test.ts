import { expect, test } from "vitest";
import type { ConversationSummary, Item, Question, Snapshot, TurnView } from "../backend";
import { reduce, type Change } from "./reducer";

const usage = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, cost_usd: null };
const user = (id: number, text = ""): Item => ({ id, turn: "t", at_ms: id, type: "user", text, attachments: [] });
const answer = (id: number): Item => ({
  id,
  turn: "t",
  at_ms: id,
  type: "assistant",
  text: "hi",
  reasoning: "",
  model: "m",
  usage,
  duration_ms: 1,
});
const summary = (id: string, updated_ms: number, project: string | null = null): ConversationSummary => ({
  id,
  project,
  title: id,
  updated_ms,
  pinned: false,
});
const delta = (conversation: string, text: string, reasoning = ""): Change => ({
  type: "delta",
  conversation,
  delta: { text, reasoning },
});

const start = {
  project: { info: null },
  conversations: [summary("shown", 20), summary("other", 10)],
  conversation: "shown",
  page: { items: [user(5), user(7)], has_earlier: true },
  turns: {},
  drafts: {},
  questions: [] as Question[],
} as Snapshot;

const after = (...changes: Change[]) => changes.reduce(reduce, start);
const ids = (state: Snapshot) => state.page.items.map(({ id }) => id);

test("deltas add up for each conversation and leave the page as it is", () => {
  const state = after(delta("shown", "", "hm"), delta("other", "x"), delta("shown", "你"), delta("shown", "好"));
  expect(state.drafts).toEqual({ shown: { text: "你好", reasoning: "hm" }, other: { text: "x", reasoning: "" } });
  expect(state.page).toBe(start.page);
});

test.each<Change>([
  { type: "item", conversation: "other", item: answer(9) },
  { type: "draft_dropped", conversation: "other" },
  { type: "turn_over", conversation: "other" },
])("$type ends that conversation's draft alone", (change) => {
  expect(Object.keys(after(delta("shown", "a"), delta("other", "b"), change).drafts)).toEqual(["shown"]);
});

test("a user's item leaves the draft", () => {
  expect(after(delta("shown", "a"), { type: "item", conversation: "shown", item: user(9) }).drafts.shown?.text).toBe(
    "a",
  );
});

test("an item is placed by its id, or replaces its namesake", () => {
  const item = (value: Item): Change => ({ type: "item", conversation: "shown", item: value });
  const state = after(item(user(9)), item(user(6)), item(user(5, "again")));
  expect(ids(state)).toEqual([5, 6, 7, 9]);
  expect(state.page.items[0]).toMatchObject({ text: "again" });
});

test("items of another conversation, or from before the page, are left out", () => {
  expect(after({ type: "item", conversation: "other", item: user(9) }).page).toBe(start.page);
  expect(after({ type: "item", conversation: "shown", item: user(2) }).page).toBe(start.page);
});

test("an earlier page is put in front once, and only of the page that asked", () => {
  const earlier = {
    type: "earlier_items",
    conversation: "shown",
    before: 5,
    page: { items: [user(1)], has_earlier: false },
  } satisfies Change;
  const state = after(earlier, earlier);
  expect(ids(state)).toEqual([1, 5, 7]);
  expect(state.page.has_earlier).toBe(false);
  expect(after({ ...earlier, conversation: "other" })).toBe(start);
});

test("conversations stay newest first, and those of other projects stay out", () => {
  const state = after(
    { type: "conversation", summary: summary("other", 30) },
    { type: "conversation", summary: summary("far", 40, "/far") },
  );
  expect(state.conversations.map(({ id }) => id)).toEqual(["other", "shown"]);
});

test("turns and questions come and go", () => {
  const question = { id: 3, conversation: "other" } as Question;
  const opened: Change[] = [
    { type: "turn", turn: { conversation: "other", step: 2 } as TurnView },
    { type: "question", question },
  ];
  expect(after(...opened)).toMatchObject({ turns: { other: { step: 2 } }, questions: [question] });
  const { turns, questions } = after(
    ...opened,
    { type: "question_closed", id: 3 },
    { type: "turn_over", conversation: "other" },
  );
  expect({ turns, questions }).toEqual({ turns: {}, questions: [] });
});
