<script lang="ts">
  import type { Snippet } from "svelte";
  import { isOnTop, modal } from "./modal";
  import { scrollable } from "./scrollable";

  interface Props {
    title: string;
    lead?: string;
    wide?: boolean;
    /** What Escape does. Without it, Escape does nothing. */
    oncancel?: () => void;
    children: Snippet;
    footer: Snippet;
  }
  const { title, lead, wide = false, oncancel, children, footer }: Props = $props();
  const id = $props.id();
  let element: HTMLDialogElement | undefined;

  // The heading takes the focus, so that a key meant for the composer lands on no control.
  function open(dialog: HTMLDialogElement) {
    element = dialog;
    const close = modal(dialog);
    dialog.querySelector("h1")?.focus();
    return close;
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Escape" || event.defaultPrevented || !isOnTop(element)) return;
    event.preventDefault();
    if (!event.isComposing) oncancel?.();
  }
</script>

<svelte:window {onkeydown} />

<dialog class={{ wide }} aria-labelledby={id} oncancel={(event) => event.preventDefault()} {@attach open}>
  <header>
    <h1 {id} tabindex="-1">{title}</h1>
    {#if lead}<p class="dim">{lead}</p>{/if}
  </header>
  <div class="body stack" {@attach scrollable}>{@render children()}</div>
  <footer class="row wrapping">{@render footer()}</footer>
</dialog>

<style>
  dialog {
    width: 520px;
    max-width: calc(100vw - 40px);
    max-height: calc(100vh - 40px);
    margin: auto;
    padding: 0;
    border: 1px solid light-dark(transparent, var(--line));
    border-radius: 14px;
    background: var(--page);
    color: inherit;
    box-shadow: 0 20px 60px #0005;
  }
  dialog[open] {
    display: flex;
    flex-direction: column;
  }
  dialog::backdrop {
    background: #0b101466;
  }
  .wide {
    width: 720px;
  }
  header {
    padding: 21px 21px 8px;
  }
  .body {
    gap: 12px;
    padding: 4px 21px;
    overflow-y: auto;
    outline-offset: -2px;
    /* A line at an edge shows that there is more beyond it. The covers scroll with the content. */
    background:
      linear-gradient(var(--page) 0 0) top / 100% 2px no-repeat local,
      linear-gradient(var(--page) 0 0) bottom / 100% 2px no-repeat local,
      linear-gradient(var(--line) 0 0) top / 100% 1px no-repeat,
      linear-gradient(var(--line) 0 0) bottom / 100% 1px no-repeat;
  }
  footer {
    padding: 12px 21px 21px;
  }
</style>
