<script lang="ts">
  import type { Component, Snippet } from "svelte";

  interface Props {
    icon: Component;
    title: string;
    hint: string;
    children?: Snippet;
  }
  const { icon: Icon, title, hint, children }: Props = $props();
</script>

<div class="empty">
  <span class="badge"><Icon /></span>
  <h2>{title}</h2>
  <p class="dim">{hint}</p>
  {#if children}<div class="next">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    display: flex;
    flex-direction: column;
    align-items: center;
    max-width: 500px;
    margin: auto;
    padding: 24px 20px;
    text-align: center;
  }
  p {
    text-wrap: balance;
  }
  .badge {
    display: grid;
    place-items: center;
    width: 44px;
    height: 44px;
    margin-bottom: 14px;
    border-radius: 12px;
    background: var(--tint);
    color: var(--accent);
  }
  .badge :global(svg) {
    width: 22px;
    height: 22px;
  }
  h2 {
    margin-bottom: 4px;
    font-size: 20px;
    overflow-wrap: anywhere;
  }
  .next {
    display: grid;
    justify-items: center;
    gap: 14px;
    margin-top: 18px;
  }
</style>
