import { expect, test } from "vitest";
import type { Item } from "../backend";
import { toRows, toRuns, type Call, type Row } from "./rows";
import { timeRunning } from "./timing";

const call = (id: number, change: Partial<Call> = {}) =>
  ({
    id,
    type: "call",
    server: "map",
    tool: "find",
    outcome: "ok",
    at_ms: 1000,
    duration_ms: 100,
    allowed_by: { type: "read_only" },
    ...change,
  }) as Call;
const step = (id: number, text: string) => ({ id, type: "assistant", text, reasoning: "" }) as Item;

test("calls share a card until the model says something", () => {
  const rows = toRows([step(1, ""), call(2), step(3, "\n"), call(4), step(5, "Found it."), call(6)], false);
  expect(rows.map((row) => (row.type === "calls" ? row.calls.map(({ id }) => id) : row.type))).toEqual([
    [2, 4],
    "assistant",
    [6],
  ]);
});

test("a turn's end offers its own last answer, and never an earlier turn's", () => {
  const items = [step(1, "Looking."), step(2, "Found it."), { id: 3, type: "end" }].map((one) => ({
    ...one,
    turn: "a",
  }));
  const rows = toRows([...items, { id: 4, type: "end", turn: "b" }] as Item[], false);
  expect(rows.flatMap((row) => (row.type === "end" ? [row.answer] : []))).toEqual(["Found it.", undefined]);
});

test("a failure is never folded in with successes", () => {
  const runs = toRuns([call(1), call(2), call(3, { outcome: "failed" }), call(4), call(5, { server: "other" })]);
  expect(runs.map((run) => run.length)).toEqual([2, 1, 1, 1]);
});

test("calls that ran at once count once, and pauses between calls do not count", () => {
  const approved = { allowed_by: { type: "user", edited: false } } as const;
  expect(timeRunning([call(1), call(2, { duration_ms: 250 }), call(3)])).toBe(250);
  expect(timeRunning([call(1, approved), call(2, approved)])).toBe(200);
  expect(timeRunning([call(1), call(2, { at_ms: 9000 })])).toBe(200);
});

test("the stored answer takes over the draft's row", () => {
  const ids = (rows: Row[]) => rows.map(({ id }) => id);
  expect(ids(toRows([call(1), step(2, "Done.")], false))).toEqual(ids(toRows([call(1)], true)));
  expect(new Set(ids(toRows([step(1, "a"), step(2, "b")], true))).size).toBe(3);
});
