<script lang="ts">
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import type { ConversationSummary } from "../backend";
  import { t } from "../i18n/index.svelte";
  import Activity from "../shell/Activity.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";
  import Menu from "../widgets/Menu.svelte";
  import MenuItem from "../widgets/MenuItem.svelte";
  import { history } from "./actions.svelte";
  import TitleField from "./TitleField.svelte";

  interface Props {
    summary: ConversationSummary;
    active: boolean;
    onactive: () => void;
  }
  const { summary, active, onactive }: Props = $props();
  let row: HTMLElement;

  const current = $derived(view.page === "chat" && summary.id === app.conversation);

  $effect(() => {
    if (current) row.scrollIntoView({ block: "nearest" });
  });

  function oncontextmenu(event: MouseEvent) {
    event.preventDefault();
    // Opened while the button is still down, the menu would close at its release.
    const open = () => {
      onactive();
      setTimeout(() => row.querySelector<HTMLElement>("[popovertarget]")?.click());
    };
    if (event.buttons === 0) open();
    else addEventListener("pointerup", open, { once: true });
  }
</script>

<div bind:this={row} class={["item", { current }]} role="presentation" onpointermove={onactive} onfocusin={onactive}>
  {#if history.renaming === summary.id}
    <TitleField {summary} />
  {:else}
    <button
      class="row grow open"
      title={summary.title}
      aria-current={current}
      onclick={() => view.showChat(summary.id)}
      {oncontextmenu}
    >
      <span class="grow cut">{summary.title}</span>
      <Activity conversations={[summary.id]} />
    </button>
    {#if active || current}
      <Menu label={t.history.actions} class="button flat square compact more">
        {#snippet trigger()}<Ellipsis />{/snippet}
        <MenuItem label={t.history.rename} onclick={() => (history.renaming = summary.id)} />
        <MenuItem label={summary.pinned ? t.history.unpin : t.history.pin} onclick={() => history.togglePin(summary)} />
        <MenuItem label={t.history.exportMarkdown} onclick={() => history.export(summary, "markdown")} />
        <MenuItem label={t.history.exportJson} onclick={() => history.export(summary, "json")} />
        <hr />
        <MenuItem label={t.history.delete} onclick={() => history.delete(summary)} />
      </Menu>
    {/if}
  {/if}
</div>

<style>
  .item {
    gap: 0;
    margin-top: 1px;
    padding: 0;
  }
  .open {
    padding: 6px 9px;
    border-radius: 7px;
    outline-offset: -2px;
  }
  .item > :global(.more) {
    margin: 0 4px 0 -4px;
  }
  .item:not(:hover, :focus-within, .current) > :global(.more) {
    display: none;
  }
</style>
