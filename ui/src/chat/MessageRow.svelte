<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import Markdown from "../markdown/Markdown.svelte";
  import { toPieces } from "../markdown/pieces";
  import { app } from "../state/app.svelte";
  import Calls from "./Calls.svelte";
  import Fold from "./Fold.svelte";
  import type { Row } from "./rows";
  import TurnEnding from "./TurnEnding.svelte";
  import UserMessage from "./UserMessage.svelte";

  const { row }: { row: Row } = $props();
</script>

<div class="entry stack" data-item={row.type === "assistant" && !row.item ? "draft" : row.type}>
  {#if row.type === "user"}
    <UserMessage message={row} />
  {:else if row.type === "assistant"}
    {const text = $derived((row.item ?? app.draft)?.text ?? "")}
    {const reasoning = $derived((row.item ?? app.draft)?.reasoning.trim())}
    {#if reasoning}
      <Fold key="reasoning {row.id}" label={row.item || text ? t.chat.reasoning : t.chat.thinking}>
        <div class="wrap">
          {#each toPieces(reasoning) as piece, index (index)}<p>{piece}</p>{/each}
        </div>
      </Fold>
    {/if}
    {#if text.trim()}<Markdown {text} growing={!row.item} />{/if}
  {:else if row.type === "calls"}
    <Calls calls={row.calls} />
  {:else if row.type === "summary"}
    <Fold key="summary {row.id}" label={t.chat.summary}><Markdown text={row.text} /></Fold>
  {:else}
    <TurnEnding item={row.item} answer={row.answer} />
  {/if}
</div>

<style>
  .entry {
    gap: 6px;
    padding-bottom: 14px;
  }
</style>
