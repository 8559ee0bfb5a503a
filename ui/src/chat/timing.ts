import type { Call } from "./rows";

interface Interval {
  start: number;
  end: number;
}

/**
 * When each call ran. The calls of one step are all stamped as the step ends, so they are laid out as the agent
 * runs them: read-only neighbours at once, and the others in turn. Time spent waiting for the user is not known.
 */
export function callIntervals(calls: Call[]): Map<number, Interval> {
  const intervals = new Map<number, Interval>();
  let start = 0;
  let latestEnd = 0;
  let afterReadOnly = false;
  for (const call of calls) {
    const readOnly = call.allowed_by?.type === "read_only";
    start = Math.max(call.at_ms, readOnly && afterReadOnly ? start : latestEnd);
    const end = start + (call.duration_ms ?? 0);
    intervals.set(call.id, { start, end });
    latestEnd = Math.max(latestEnd, end);
    afterReadOnly = readOnly;
  }
  return intervals;
}

/** The time during which at least one of the calls ran. */
export function timeRunning(calls: Call[]): number {
  let total = 0;
  let reached = 0;
  for (const { start, end } of callIntervals(calls).values()) {
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total;
}
