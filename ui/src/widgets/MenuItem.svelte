<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import type { Snippet } from "svelte";

  interface Props {
    label: string;
    hint?: string;
    checked?: boolean;
    onclick: () => void;
    children?: Snippet;
  }
  const { label, hint, checked, onclick, children }: Props = $props();
</script>

<button
  type="button"
  class="item"
  role={checked === undefined ? "menuitem" : "menuitemradio"}
  aria-checked={checked}
  {onclick}
>
  <span class="grow">
    {label}
    {#if hint}<span class="hint dim">{hint}</span>{/if}
  </span>
  {@render children?.()}
  {#if checked}<Check color="var(--accent)" />{/if}
</button>

<style>
  .hint {
    display: block;
    font-size: 12px;
    overflow-wrap: anywhere;
  }
  button:focus-visible {
    outline: none;
    background: var(--tint);
  }
</style>
