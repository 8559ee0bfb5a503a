<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";
  import { changes } from "./changes.svelte";

  const running = $derived(app.turn !== undefined);
  // A conversation in which only read-only calls ran costs no look at the store.
  const wanted = $derived(
    changes.shown ||
      app.page.items.some((item) => item.type === "call" && item.allowed_by && item.allowed_by.type !== "read_only"),
  );
  const settled = $derived(wanted && !running);

  $effect(() => {
    if (settled || changes.shown) void changes.load();
  });
  // A question is asked in the messages, so the pane must not hide it.
  $effect(() => {
    if (view.tracing || app.questionsHere.length > 0) changes.shown = false;
  });
  $effect(() => () => {
    changes.shown = false;
    changes.undoing = null;
  });

  function toggle() {
    view.tracing = false;
    changes.shown = !changes.shown;
  }
</script>

<svelte:window onfocus={() => wanted && changes.load()} />

<button class="button flat" aria-pressed={changes.shown} onclick={toggle}>{t.changes.title}</button>

{#if changes.undoing}
  {#await import("./UndoDialog.svelte") then { default: UndoDialog }}
    {#if changes.undoing}<UndoDialog {...changes.undoing} />{/if}
  {/await}
{/if}

<style>
  button.button.flat:enabled[aria-pressed="true"] {
    background: var(--tint);
    color: var(--accent);
  }
</style>
