<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import { query, toProblem, type LogLine, type ServerView } from "../backend";
  import { formatTime } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import CopyButton from "../widgets/CopyButton.svelte";
  import Failure from "../widgets/Failure.svelte";
  import Loading from "../widgets/Loading.svelte";
  import { scrollable } from "../widgets/scrollable";
  import { spellOut } from "../widgets/unseen";

  const { server }: { server: ServerView } = $props();
  /** Only the end is drawn. Copy gives all of it. */
  const MOST_SHOWN = 500;
  const LONG_LINE = 240;

  const opened = new SvelteSet<LogLine>();
  let traffic = $state(true);
  const read = () => query("log", { type: "server_log", server: server.id });
  let log = $derived(read());

  const wanted = ({ source }: LogLine) => traffic || (source !== "sent" && source !== "received");
  const asText = (lines: LogLine[]) =>
    lines.map((line) => `${formatTime(line.at_ms)} ${line.source} ${line.text}`).join("\n");
</script>

<div class="row">
  <label class="row grow small"><input type="checkbox" bind:checked={traffic} />{t.servers.showTraffic}</label>
  {#await log then lines}<CopyButton text={asText(lines.filter(wanted))} />{:catch}<span></span>{/await}
  <button class="button" onclick={() => (log = read())}>{t.servers.refresh}</button>
</div>
{#await log}
  <Loading />
{:then lines}
  {const shown = $derived(lines.filter(wanted).slice(-MOST_SHOWN))}
  <div
    class="well mono log"
    role="log"
    {@attach scrollable}
    {@attach (element) => element.scrollTo(0, element.scrollHeight)}
  >
    {#each shown as line, index (index)}
      {const cut = $derived(line.text.length > LONG_LINE && !opened.has(line))}
      <p class="wrap">
        <span class="dim">{formatTime(line.at_ms)} <b class={line.source}>{t.servers.logSources[line.source]}</b></span>
        {spellOut(cut ? `${line.text.slice(0, LONG_LINE)}… ` : line.text)}{#if cut}<button
            class="link"
            onclick={() => opened.add(line)}
          >
            {t.servers.wholeLine}
          </button>{/if}
      </p>
    {:else}
      <p class="dim">{t.servers.emptyLog}</p>
    {/each}
  </div>
{:catch error}
  <Failure problem={toProblem(error)} />
{/await}

<style>
  .log {
    max-height: max(200px, 100vh - 330px);
    overflow-y: auto;
    font-size: 12px;
  }
  p {
    padding-left: 9ch;
    text-indent: -9ch;
  }
  .link {
    font-size: inherit;
    text-indent: 0;
  }
  b {
    font-weight: 400;
  }
  .stderr,
  .stdout {
    color: var(--warn);
  }
  .host {
    color: var(--accent);
  }
</style>
