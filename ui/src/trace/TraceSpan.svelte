<script lang="ts">
  import Sparkles from "@lucide/svelte/icons/sparkles";
  import { describeAllowedBy, titleOf } from "../chat/describe";
  import CallDetails from "../chat/CallDetails.svelte";
  import OutcomeIcon from "../chat/OutcomeIcon.svelte";
  import { dotted, formatCount, formatDuration, formatUsage } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import type { Span } from "./timeline";

  const { span }: { span: Span } = $props();
  const item = $derived(span.item);
  let open = $state(false);
</script>

{#snippet timing()}
  <span class="track">
    <span class="bar {item.type}" style:left="{span.start * 100}%" style:width="{span.length * 100}%"></span>
  </span>
  <span class="time small dim">{item.duration_ms === null ? "" : formatDuration(item.duration_ms)}</span>
{/snippet}

{#if item.type === "assistant"}
  {const { cache_read_tokens: cached } = $derived(item.usage)}
  <div class="row line">
    <Sparkles class="dim" />
    <span class="grow words">
      <span class="cut">{item.model}</span>
      <span class="cut small dim">
        {dotted(formatUsage(item.usage), cached > 0 && t.trace.cached(formatCount(cached)))}
      </span>
    </span>
    {@render timing()}
  </div>
{:else}
  <div data-server={item.server} data-tool={item.tool} data-outcome={item.outcome}>
    <button class="row line" aria-expanded={open} onclick={() => (open = !open)}>
      <OutcomeIcon outcome={item.outcome} />
      <span class="grow words">
        <span class="cut">{dotted(item.server, titleOf(item))}</span>
        <span class="cut small dim">
          {dotted(
            item.outcome !== "ok" && t.chat.outcomes[item.outcome],
            describeAllowedBy(item.allowed_by),
            item.summary,
          )}
        </span>
      </span>
      {@render timing()}
    </button>
    {#if open}<div class="details"><CallDetails call={item} /></div>{/if}
  </div>
{/if}

<style>
  div.line,
  button.line {
    width: 100%;
    padding: 6px 12px;
    outline-offset: -2px;
  }
  button:hover {
    background: var(--hover);
  }
  .words {
    display: grid;
    font-size: 13px;
    line-height: 1.35;
  }
  .track {
    position: relative;
    flex: none;
    width: 32%;
    height: 6px;
    border-radius: 3px;
    background: var(--sunk);
  }
  .bar {
    position: absolute;
    min-width: 3px;
    height: 100%;
    border-radius: 3px;
    background: var(--dim);
  }
  .bar.call {
    background: var(--accent);
  }
  .time {
    flex: none;
    min-width: 56px;
    text-align: end;
  }
  .details {
    padding: 4px 12px 12px 35px;
  }
</style>
