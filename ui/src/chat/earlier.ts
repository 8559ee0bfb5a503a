import { query } from "../backend";
import { app, apply } from "../state/app.svelte";

/** Puts the page before the one on show in front of it. `justBefore` runs in the same tick as the change. */
export async function loadEarlier(justBefore?: () => void): Promise<void> {
  const { conversation, page } = app;
  const before = page.items[0]?.id;
  if (!page.has_earlier || conversation === null || before === undefined) return;
  const earlier = await query("page", { type: "earlier_items", conversation, before });
  justBefore?.();
  apply({ type: "earlier_items", conversation, before, page: earlier });
}
