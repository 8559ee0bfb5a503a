<!-- How much of the model's context the conversation filled at its last step, by the provider's count. -->
<script lang="ts">
  import { query } from "../backend";
  import { formatCount } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import type { ItemOf } from "./rows";

  /** From here on, earlier messages are summarised. */
  const NEARLY_FULL = 80;

  const usage = $derived(
    app.page.items.findLast(
      (item): item is ItemOf<"assistant"> => item.type === "assistant" && item.usage.input_tokens > 0,
    )?.usage,
  );
  const used = $derived(usage ? usage.input_tokens + usage.output_tokens : 0);
  const limiting = $derived.by(() => {
    void [app.models, app.settings];
    // The composer already says why a model cannot be used.
    return query("context_limit", { type: "context_limit" }).catch(() => null);
  });
</script>

{#if used > 0}
  {#await limiting then limit}
    {#if limit}
      {const percent = $derived(Math.min(100, Math.ceil((100 * used) / limit)))}
      {const words = $derived(t.compose.contextOf(formatCount(used), formatCount(limit)))}
      <span
        class={["row fixed small", percent >= NEARLY_FULL ? "warn" : "dim"]}
        role="meter"
        aria-label={t.compose.context}
        aria-valuenow={percent}
        aria-valuetext={words}
        title={words}
      >
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <circle cx="8" cy="8" r="6" stroke="var(--line)" />
          <circle cx="8" cy="8" r="6" stroke="currentColor" pathLength="100" stroke-dasharray="{percent} 100" />
        </svg>
        {percent}%
      </span>
    {:else if !app.turn}
      <span class="fixed small dim" title={t.compose.contextUnknown}>{t.compose.inContext(formatCount(used))}</span>
    {/if}
  {/await}
{/if}

<style>
  span {
    gap: 5px;
    padding-right: 6px;
  }
  svg {
    width: 15px;
    fill: none;
    stroke-width: 2.5;
    transform: rotate(-90deg);
  }
</style>
