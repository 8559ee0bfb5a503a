<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { act } from "../state/notices.svelte";
  import ConversationRow from "./ConversationRow.svelte";
  import { dayOf } from "./day";

  /** Only the row under the pointer or the focus has a menu, which keeps a long list light. */
  let active = $state<string>();
  let list: HTMLElement;

  const headings = $derived(
    app.conversations.map(({ pinned, updated_ms }) => (pinned ? t.history.pinned : dayOf(updated_ms))),
  );

  function activate(id: string) {
    if (!list.querySelector(":popover-open")) active = id;
  }
</script>

<section bind:this={list} class="scroll" aria-label={t.shell.conversations}>
  {#each app.conversations as summary, index (summary.id)}
    {#if headings[index] !== headings[index - 1]}<h2 class="caption">{headings[index]}</h2>{/if}
    <ConversationRow {summary} active={summary.id === active} onactive={() => activate(summary.id)} />
  {:else}
    <p class="none small dim">{t.shell.noConversations}</p>
  {/each}
  {#if app.hasOlder}
    <button class="item small dim" onclick={() => act({ type: "older_conversations" })}>{t.history.older}</button>
  {/if}
</section>

<style>
  /* Rows fade where the list runs on under its neighbours. */
  section {
    padding-bottom: 8px;
    scroll-padding-block: 10px;
    mask-image: linear-gradient(transparent, #000 10px, #000 calc(100% - 10px), transparent);
  }
  .none {
    padding: 14px 9px;
  }
</style>
