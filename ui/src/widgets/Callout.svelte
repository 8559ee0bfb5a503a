<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import Info from "@lucide/svelte/icons/info";
  import type { Snippet } from "svelte";
  import { scrollable } from "./scrollable";
  import { spellOut } from "./unseen";

  interface Props {
    tone?: "bad" | "warn" | "plain";
    text: string;
    /** Where it happened, such as a file and line. */
    place?: string;
    /** The buttons that mend it. */
    children?: Snippet;
  }
  const { tone = "bad", text, place, children }: Props = $props();
</script>

<div class="callout row {tone}" role={tone === "bad" ? "alert" : "status"}>
  <div class="words grow" {@attach scrollable}>
    {#if tone === "plain"}<Info />{:else}<CircleAlert />{/if}
    <div class="grow">
      <p class="wrap">{text}</p>
      {#if place}<code class="dim wrap">{spellOut(place)}</code>{/if}
    </div>
  </div>
  {@render children?.()}
</div>

<style>
  .callout {
    padding: 6px 8px 6px 12px;
    border-radius: 10px;
    background: var(--sunk);
    font-size: 13px;
  }
  .bad {
    background: var(--bad-tint);
  }
  .warn {
    background: var(--warn-tint);
  }
  .plain {
    color: var(--dim);
  }
  .words {
    display: flex;
    gap: 8px;
    max-height: 220px;
    padding: 3px 0;
    overflow-y: auto;
  }
  .words :global(svg) {
    margin-top: 2px;
  }
  p {
    color: var(--text);
  }
</style>
