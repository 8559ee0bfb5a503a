<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";
  import Activity from "./Activity.svelte";

  const BATCH = 60;
  let limit = $state(BATCH);

  const shown = $derived(app.conversations.slice(0, limit));
  const days = $derived(shown.map(({ updated_ms }) => dayOf(new Date(updated_ms))));
  const hidden = $derived(app.conversations.length - shown.length);

  function dayOf(date: Date): string {
    const now = new Date();
    const yesterday = new Date(now.getFullYear(), now.getMonth(), now.getDate() - 1);
    if (date.toDateString() === now.toDateString()) return t.shell.today;
    if (date.toDateString() === yesterday.toDateString()) return t.shell.yesterday;
    const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
    return date.toLocaleDateString(t.locale, { year, month: "long", day: "numeric" });
  }
</script>

<section class="scroll" aria-label={t.shell.conversations}>
  {#each shown as { id, title }, index (id)}
    {#if days[index] !== days[index - 1]}<h2 class="caption">{days[index]}</h2>{/if}
    <button
      class="item"
      {title}
      aria-current={view.page === "chat" && id === app.conversation}
      onclick={() => view.showChat(id)}
    >
      <span class="grow cut">{title}</span>
      <Activity conversations={[id]} />
    </button>
  {:else}
    <p class="none small dim">{t.shell.noConversations}</p>
  {/each}
  {#if hidden > 0}
    <button class="item small dim" onclick={() => (limit += BATCH)}>{t.shell.older(Math.min(hidden, BATCH))}</button>
  {/if}
</section>

<style>
  .item {
    margin-top: 1px;
  }
  .none {
    padding: 14px 9px;
  }
</style>
