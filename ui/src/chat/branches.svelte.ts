// Editing and retrying send a message again. The branch that it began stays, as another version of it.

import { SvelteMap } from "svelte/reactivity";
import { app } from "../state/app.svelte";
import { act } from "../state/notices.svelte";
import { loadEarlier } from "./earlier";

/** The words of the messages that are being edited. They are kept outside the rows, which come and go. */
export const edits = new SvelteMap<number, string>();

/** The version that the user has just moved to, which the list brings into view and gives the focus. */
export const visit = $state<{ item: number | null; step: number }>({ item: null, step: 0 });

export async function resend(item: number, text: string | null): Promise<void> {
  const { conversation } = app;
  if (conversation !== null && (await act({ type: "resend", conversation, item, text }))) edits.delete(item);
}

/** Sends the user's last message before this item again. A long turn may have pushed it off the page. */
export async function retry(before: number): Promise<void> {
  const { conversation } = app;
  const find = () => app.page.items.findLast(({ type, id }) => type === "user" && id < before);
  while (!find() && app.page.has_earlier) await loadEarlier();
  const message = find();
  if (message && conversation === app.conversation) await resend(message.id, null);
}

export async function showVersion(item: number, step: number): Promise<void> {
  const { conversation } = app;
  if (conversation === null) return;
  Object.assign(visit, { item, step });
  if (!(await act({ type: "show_branch", conversation, item }))) visit.item = null;
}
