<script lang="ts" generics="Tab extends string">
  import type { Snippet } from "svelte";

  let {
    tabs,
    current = $bindable(),
    children,
  }: { tabs: Record<Tab, string>; current: Tab; children: Snippet } = $props();
  const id = $props.id();
  const names = $derived(Object.keys(tabs) as Tab[]);

  function onkeydown({ key }: KeyboardEvent) {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    current = names.at((names.indexOf(current) + (key === "ArrowRight" ? 1 : -1)) % names.length) ?? current;
    document.getElementById(`${id}-${current}`)?.focus();
  }
</script>

<div class="row wrapping" role="tablist">
  {#each names as name (name)}
    <button
      id="{id}-{name}"
      role="tab"
      aria-selected={name === current}
      tabindex={name === current ? 0 : -1}
      onclick={() => (current = name)}
      {onkeydown}
    >
      {tabs[name]}
    </button>
  {/each}
</div>
<div class="stack loose" role="tabpanel" aria-labelledby="{id}-{current}">{@render children()}</div>

<style>
  [role="tablist"] {
    gap: 0;
    border-bottom: 1px solid var(--line);
    container-type: inline-size;
  }
  button {
    --side-room: clamp(5px, 4cqw - 9px, 10px);
    position: relative;
    margin-bottom: 3px;
    padding: 5px var(--side-room);
    border-radius: 7px;
    outline-offset: -2px;
    color: var(--dim);
    font-size: clamp(13px, 3.6cqw, 14px);
    white-space: nowrap;
  }
  button:first-child {
    margin-left: calc(-1 * var(--side-room));
  }
  button:hover,
  button[aria-selected="true"] {
    color: var(--text);
  }
  button[aria-selected="true"]::after {
    content: "";
    position: absolute;
    inset: auto var(--side-room) -4px;
    border-bottom: 2px solid var(--accent);
  }
</style>
