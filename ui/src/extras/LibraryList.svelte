<script lang="ts">
  import type { ServerView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { report } from "../state/notices.svelte";
  import { verbatim } from "../widgets/forms";
  import { loadEntries, matching, type Entry, type Kind } from "./library";
  import LibraryRow from "./LibraryRow.svelte";

  const { server, kind }: { server: ServerView; kind: Kind } = $props();
  const MOST_SHOWN = 200;

  let entries = $state.raw<Entry[]>();
  let filter = $state("");
  const id = $derived(server.id);
  const edition = $derived(`${server.library.edition} ${server.status}`);
  const found = $derived(matching(entries ?? [], filter));

  $effect(() => {
    void edition;
    let stale = false;
    loadEntries(kind, id).then((loaded) => {
      if (!stale) entries = loaded;
    }, report);
    return () => (stale = true);
  });
</script>

<input
  class="field"
  type="search"
  aria-label={t.extras.filter[kind]}
  placeholder={t.extras.filter[kind]}
  bind:value={filter}
  {...verbatim}
/>
{#if found.length > 0}
  <div class="card divided">
    {#each found.slice(0, MOST_SHOWN) as entry (entry.name)}
      <LibraryRow {entry} updates={server.library.updates} />
    {/each}
  </div>
  {#if found.length > MOST_SHOWN}<p class="small dim">{t.extras.more(found.length - MOST_SHOWN)}</p>{/if}
{:else if entries}
  <p class="dim">{t.extras.noMatch}</p>
{/if}
