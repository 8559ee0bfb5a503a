import type { Event, Item, Page, Snapshot } from "../backend";

/** The host's events, a change that comes as a reply, and one that the page makes itself. */
export type Change =
  Event | { type: "earlier_items"; conversation: string; before: number; page: Page } | { type: "found_item_shown" };

/** Parts that a change leaves alone keep their identity, so that what shows them is not redrawn. */
export function reduce(state: Snapshot, change: Change): Snapshot {
  switch (change.type) {
    case "snapshot":
      return change.snapshot;
    case "settings":
      return { ...state, settings: change.settings };
    case "models":
      return { ...state, models: change.models };
    case "rules":
      return { ...state, rules: change.rules };
    case "problems":
      return { ...state, problems: change.problems };
    case "project":
      return { ...state, project: change.project };
    case "conversation": {
      const { summary } = change;
      if (summary.project !== (state.project.info?.folder ?? null)) return state;
      const others = state.conversations.filter(({ id }) => id !== summary.id);
      const conversations = [summary, ...others].sort(
        (a, b) => Number(b.pinned) - Number(a.pinned) || b.updated_ms - a.updated_ms,
      );
      return { ...state, conversations };
    }
    case "conversations":
      return { ...state, conversations: change.conversations, has_older: change.has_older };
    case "found_item_shown":
      return { ...state, found_item: null };
    case "item":
      return {
        ...state,
        drafts: change.item.type === "assistant" ? without(state.drafts, change.conversation) : state.drafts,
        page: change.conversation === state.conversation ? withItem(state.page, change.item) : state.page,
      };
    case "earlier_items": {
      // A snapshot may have replaced the page while the request was under way.
      if (change.conversation !== state.conversation || state.page.items[0]?.id !== change.before) return state;
      return { ...state, page: { ...change.page, items: [...change.page.items, ...state.page.items] } };
    }
    case "delta": {
      const { text, reasoning } = state.drafts[change.conversation] ?? { text: "", reasoning: "" };
      const draft = { text: text + change.delta.text, reasoning: reasoning + change.delta.reasoning };
      return { ...state, drafts: { ...state.drafts, [change.conversation]: draft } };
    }
    case "draft_dropped":
      return { ...state, drafts: without(state.drafts, change.conversation) };
    case "turn":
      return { ...state, turns: { ...state.turns, [change.turn.conversation]: change.turn } };
    case "turn_over":
      return {
        ...state,
        turns: without(state.turns, change.conversation),
        drafts: without(state.drafts, change.conversation),
      };
    case "question": {
      const others = state.questions.filter(({ id }) => id !== change.question.id);
      return { ...state, questions: [...others, change.question] };
    }
    case "question_closed":
      return { ...state, questions: state.questions.filter(({ id }) => id !== change.id) };
  }
}

function withItem(page: Page, item: Item): Page {
  const before = page.items.findLastIndex(({ id }) => id <= item.id);
  // An item older than the page is read when the user scrolls back to it.
  if (before < 0 && page.has_earlier) return page;
  const replaced = page.items[before]?.id === item.id ? 1 : 0;
  return { ...page, items: page.items.toSpliced(before + 1 - replaced, replaced, item) };
}

function without<Value>(record: Record<string, Value>, key: string): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([other]) => other !== key));
}
