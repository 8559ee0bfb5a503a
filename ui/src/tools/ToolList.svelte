<script lang="ts">
  import { query, type ServerView, type ToolView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { Fetched } from "../state/fetched.svelte";
  import { view } from "../state/view.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { verbatim } from "../widgets/forms";
  import Loading from "../widgets/Loading.svelte";
  import ToolRow from "./ToolRow.svelte";

  const { server }: { server: ServerView } = $props();
  const MOST_SHOWN = 100;

  // Read again whenever the server's view changes, as its list may have too.
  const listed = new Fetched(() => query("tools", { type: "tools", server: server.id }));
  const tools = $derived(listed.value);

  const wanted = $derived(view.toolFilter.trim().toLowerCase());
  const isNamed = ({ name }: ToolView) => Number(name === view.toolFilter);
  const shown = $derived(
    (tools ?? [])
      .filter((tool) => `${tool.name} ${tool.title ?? ""} ${tool.description}`.toLowerCase().includes(wanted))
      .toSorted((a, b) => isNamed(b) - isNamed(a)),
  );
</script>

<Failure problem={listed.problem} />
{#if listed.loading}
  <Loading />
{:else if tools?.length === 0}
  <p class="dim">{server.status === "ok" || server.status === "idle" ? t.tools.none : t.tools.unknown}</p>
{:else if tools}
  <input
    class="field"
    type="search"
    aria-label={t.tools.filter}
    placeholder={t.tools.filter}
    bind:value={view.toolFilter}
    {...verbatim}
  />
  {#if shown.length > 0}
    <div class="card divided">
      {#each shown.slice(0, MOST_SHOWN) as tool (tool.exposed_name + tool.name)}<ToolRow {server} {tool} />{/each}
    </div>
    {#if shown.length > MOST_SHOWN}<p class="small dim">{t.extras.more(shown.length - MOST_SHOWN)}</p>{/if}
  {:else}
    <p class="dim">{t.tools.noMatch}</p>
  {/if}
{/if}
