<!-- Only what is unfolded is drawn, and a long list a hundred entries at a time. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import { t } from "../i18n/index.svelte";
  import JsonTree from "./JsonTree.svelte";
  import { isBranch, type Branch } from "./tree";

  const { value, depth }: { value: Branch; depth: number } = $props();
  const BATCH = 100;
  /** The top levels start unfolded, if they have no more entries than this. */
  const FEW = 5;

  const entries = $derived(Object.entries(value));
  const opensAtFirst = $derived(depth < 2 && entries.length <= FEW);
  const toggled = $state<boolean[]>([]);
  let shown = $state(BATCH);
</script>

<ul>
  {#each entries.slice(0, shown) as [key, child], index (key)}
    <li>
      {#if isBranch(child)}
        {const open = $derived(toggled[index] ?? opensAtFirst)}
        {const count = $derived(t.compose.entries(Object.keys(child).length))}
        <button data-fold aria-expanded={open} onclick={() => (toggled[index] = !open)}>
          <ChevronRight class="chevron" /><bdi>{key}</bdi>
          <span class="dim">{Array.isArray(child) ? `[${count}]` : `{${count}}`}</span>
        </button>{#if open}<JsonTree value={child} depth={depth + 1} />{/if}
      {:else}
        <bdi>{key}</bdi>:
        <bdi class={["wrap", typeof child === "string" ? "ok" : "warn"]}>
          {typeof child === "string" ? `"${child}"` : JSON.stringify(child)}
        </bdi>
      {/if}
    </li>
  {/each}
  {#if entries.length > shown}
    <li>
      <button class="link" data-fold onclick={() => (shown += BATCH)}>
        {t.compose.showMore(entries.length - shown)}
      </button>
    </li>
  {/if}
</ul>

<style>
  ul {
    padding-left: 16px;
    list-style: none;
    overflow-wrap: anywhere;
  }
  button[aria-expanded] {
    display: flex;
    gap: 1ch;
    margin-left: -18px;
    border-radius: 4px;
  }
  button :global(.chevron) {
    margin: 3px calc(3px - 1ch) 0 0;
  }
</style>
