<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type { Snippet } from "svelte";
  import { toggle, unfolded } from "./folds";

  const { key, label, children }: { key: string; label: string; children: Snippet } = $props();
</script>

<button class="row small dim" data-fold aria-expanded={unfolded.has(key)} onclick={() => toggle(key)}>
  {label}<ChevronRight class="chevron" />
</button>
{#if unfolded.has(key)}<div class="dim">{@render children()}</div>{/if}

<style>
  button {
    justify-self: start;
    gap: 2px;
    border-radius: 4px;
  }
  button:hover {
    color: var(--text);
  }
  div {
    padding-left: 12px;
    border-left: 2px solid var(--line);
    font-size: 13px;
  }
</style>
