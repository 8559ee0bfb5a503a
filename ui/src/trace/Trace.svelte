<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import { query, saveExport } from "../backend";
  import { describeEnd } from "../chat/describe";
  import { loadEarlier } from "../chat/earlier";
  import { dotted, formatDuration, formatTime, formatUsage } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { report, Task } from "../state/notices.svelte";
  import Failure from "../widgets/Failure.svelte";
  import Menu from "../widgets/Menu.svelte";
  import MenuItem from "../widgets/MenuItem.svelte";
  import { toTimeline } from "./timeline";
  import TraceSpan from "./TraceSpan.svelte";

  const { conversation }: { conversation: string } = $props();
  const paging = new Task();
  const turns = $derived(toTimeline(app.page.items));

  // WebKit writes to the clipboard only during the click, so it is handed the text as a promise.
  function copy() {
    const text = query("text", { type: "export", conversation, format: "markdown" });
    const blob = text.then((markdown) => new Blob([markdown], { type: "text/plain" }));
    navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]).catch(report);
  }
</script>

<section class="scroll" aria-label={t.chat.trace}>
  <div class="column stack loose">
    <div class="row">
      <p class="grow small dim">{t.trace.lead}</p>
      <Menu class="button" align="end">
        {#snippet trigger()}{t.trace.export}<ChevronDown />{/snippet}
        <MenuItem label={t.trace.markdown} onclick={() => saveExport(conversation, "markdown").catch(report)} />
        <MenuItem label={t.trace.json} onclick={() => saveExport(conversation, "json").catch(report)} />
        <MenuItem label={t.trace.copy} onclick={copy} />
      </Menu>
    </div>
    {#each turns as turn (turn.id)}
      <article class="card divided">
        <header>
          <h2 class="cut">{turn.question ?? t.trace.continued}</h2>
          <p class="small dim">
            {dotted(formatTime(turn.at_ms), formatDuration(turn.duration_ms), turn.end && formatUsage(turn.end.usage))} ·
            <code>{turn.id}</code>
          </p>
        </header>
        {#each turn.spans as span (span.item.id)}<TraceSpan {span} />{/each}
        {#if turn.end && turn.end.end.type !== "answered"}
          <p class="row small warn">{describeEnd(turn.end.end)}</p>
        {/if}
      </article>
    {/each}
    <Failure problem={paging.problem} />
    {#if app.page.has_earlier}<button class="button" onclick={() => paging.run(() => loadEarlier())}>
        {t.chat.earlier}
      </button>{/if}
  </div>
</section>

<style>
  .column {
    padding-block: 14px;
  }
  header {
    padding: 9px 12px;
    background: var(--side);
  }
  code {
    font-size: 11.5px;
  }
</style>
