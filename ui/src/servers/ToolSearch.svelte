<script lang="ts">
  import { query, type ToolHit } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { Fetched } from "../state/fetched.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { spellOut } from "../widgets/unseen";

  const { text, onchoose }: { text: string; onchoose: (hit: ToolHit) => void } = $props();
  const search = new Fetched(() => query("hits", { type: "search_tools", query: text, limit: 20 }));
  const hits = $derived(search.value);
</script>

<Failure problem={search.problem} />
{#if hits?.length === 0}
  <p class="dim">{t.servers.noHits}</p>
{:else if hits}
  {#each hits as hit (hit.exposed_name)}
    <button class="item" onclick={() => onchoose(hit)}>
      <span class="tag">{hit.server}</span><code class="cut">{spellOut(hit.name)}</code>
    </button>
  {/each}
{/if}
