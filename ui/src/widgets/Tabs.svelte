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

<div class="row" role="tablist">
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
    gap: 20px;
    border-bottom: 1px solid var(--line);
  }
  button {
    padding: 8px 0;
    color: var(--dim);
    white-space: nowrap;
  }
  button:hover {
    color: var(--text);
  }
  button[aria-selected="true"] {
    color: var(--text);
    box-shadow: 0 2px var(--accent);
  }
</style>
