<script lang="ts">
  import RotateCcw from "@lucide/svelte/icons/rotate-ccw";
  import TurnChanges from "../changes/TurnChanges.svelte";
  import { formatUsage } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import ModelRemedy from "../models/ModelRemedy.svelte";
  import { app } from "../state/app.svelte";
  import { act, report } from "../state/notices.svelte";
  import Callout from "../widgets/Callout.svelte";
  import CopyButton from "../widgets/CopyButton.svelte";
  import { retry } from "./branches";
  import { describeEnd } from "./describe";
  import type { ItemOf } from "./rows";

  const { item, answer }: { item: ItemOf<"end">; answer?: string } = $props();
  const end = $derived(item.end);
  const canContinue = $derived(!app.turn && app.page.items.at(-1)?.id === item.id);

  function resume() {
    if (app.conversation !== null) act({ type: "continue", conversation: app.conversation });
  }
</script>

{#snippet again()}
  <button
    class="button flat square compact"
    aria-label={t.compose.retry}
    title={t.compose.retry}
    disabled={app.turn !== undefined}
    onclick={() => retry(item.id).catch(report)}
  >
    <RotateCcw />
  </button>
{/snippet}

<div data-outcome={end.type}>
  <TurnChanges turn={item.turn} />
  {#if end.type === "answered"}
    <div class="row footer small dim">
      {#if answer}<CopyButton text={answer} label={t.chat.copyAnswer} />{/if}
      {@render again()}
      {formatUsage(item.usage)}
    </div>
  {:else}
    <Callout tone={end.type === "failed" ? "bad" : end.type === "stopped" ? "plain" : "warn"} text={describeEnd(end)}>
      {#if canContinue && end.type === "failed"}<ModelRemedy problem={end.problem} />{/if}
      {@render again()}
      {#if canContinue}<button class="button" onclick={resume}>{t.chat.continue}</button>{/if}
    </Callout>
  {/if}
</div>

<style>
  .footer {
    gap: 4px;
    margin: -10px 0 0 -4px;
  }
</style>
