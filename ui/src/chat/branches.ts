// Editing and retrying send a message again. The branch that it began stays, as another version of it.

import { SvelteMap } from "svelte/reactivity";
import { app } from "../state/app.svelte";
import { act } from "../state/notices.svelte";
import { loadEarlier } from "./earlier";

/** The words of the messages that are being edited. They are kept outside the rows, which come and go. */
export const edits = new SvelteMap<number, string>();

/** A move to another version that is under way. Its arrow goes with the old row, so the new row takes the focus. */
export const move: { to: number | null; step: number } = { to: null, step: 0 };

export async function resend(item: number, text: string | null): Promise<void> {
  const { conversation } = app;
  if (conversation !== null && (await act({ type: "resend", conversation, item, text }))) edits.delete(item);
}

/** Sends the user's last message before this item again. A long turn may have pushed it off the page. */
export async function retry(before: number): Promise<void> {
  const { conversation } = app;
  const find = () => app.page.items.findLast(({ type, id }) => type === "user" && id < before);
  while (conversation === app.conversation && !find() && app.page.has_earlier) await loadEarlier();
  const message = find();
  if (message && conversation === app.conversation) await resend(message.id, null);
}
