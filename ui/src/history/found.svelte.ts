import { tick } from "svelte";
import type { VirtualizerHandle } from "virtua/svelte";
import { move } from "../chat/branches";
import type { Follower } from "../chat/follower.svelte";
import type { Row } from "../chat/rows";
import { app, apply } from "../state/app.svelte";

/** Pixels of what came before, which stay in view above the message. */
const LEAD_IN = 60;

interface MessageList {
  rows: Row[];
  scroller?: HTMLElement;
  virtualizer?: VirtualizerHandle;
}

/** Scrolls to the message that a search or a version's arrow led to, and tells which row a search found. */
export function showFoundItem(list: () => MessageList, follower: Follower): { row?: Row["id"] } {
  const found = $state<{ row?: Row["id"] }>({});
  $effect(() => {
    if (app.foundItem === null) return;
    const item = app.page.items.find(({ id }) => id === app.foundItem);
    apply({ type: "found_item_shown" });
    // By then the list is drawn, and has made its usual move to the end.
    tick().then(() => {
      const { rows, scroller, virtualizer } = list();
      const index = rows.findIndex((row) => ("item" in row ? row.item : row) === item);
      if (index < 0 || !scroller || !virtualizer) return;
      found.row = item?.id === move.to ? undefined : rows[index]?.id;
      follower.following = false;
      // The virtualizer moves only once it has measured, and by then the follower would have taken over again.
      scroller.scrollTop = virtualizer.getItemOffset(index);
      virtualizer.scrollToIndex(index, { offset: -LEAD_IN });
    });
  });
  return found;
}
