<script lang="ts">
  import { query, type ToolHit } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { report } from "../state/notices.svelte";

  const { text, onchoose }: { text: string; onchoose: (hit: ToolHit) => void } = $props();
  let hits = $state.raw<ToolHit[] | null>(null);

  $effect(() => {
    const asked = text;
    query("hits", { type: "search_tools", query: asked, limit: 20 }).then((found) => {
      if (asked === text) hits = found;
    }, report);
  });
</script>

{#if hits?.length === 0}
  <p class="dim">{t.servers.noHits}</p>
{:else if hits}
  {#each hits as hit (hit.exposed_name)}
    <button class="item" onclick={() => onchoose(hit)}>
      <span class="tag">{hit.server}</span><code class="cut">{hit.name}</code>
    </button>
  {/each}
{/if}
