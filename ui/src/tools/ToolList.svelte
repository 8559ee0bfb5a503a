<script lang="ts">
  import { query, type ServerView, type ToolView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { report } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import { verbatim } from "../widgets/forms";
  import ToolRow from "./ToolRow.svelte";

  const { server }: { server: ServerView } = $props();
  let tools = $state.raw<ToolView[] | null>(null);

  const wanted = $derived(view.toolFilter.trim().toLowerCase());
  const shown = $derived(
    (tools ?? []).filter((tool) =>
      `${tool.name} ${tool.title ?? ""} ${tool.description}`.toLowerCase().includes(wanted),
    ),
  );

  // Read again whenever the server's view changes, as its list may have too.
  $effect(() => {
    let stale = false;
    query("tools", { type: "tools", server: server.id }).then((found) => {
      if (!stale) tools = found;
    }, report);
    return () => (stale = true);
  });
</script>

{#if tools?.length === 0}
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
      {#each shown as tool (tool.exposed_name + tool.name)}<ToolRow {server} {tool} />{/each}
    </div>
  {:else}
    <p class="dim">{t.tools.noMatch}</p>
  {/if}
{/if}
