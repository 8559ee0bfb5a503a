<script lang="ts">
  import type { ServerView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { Fetched } from "../state/fetched.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { verbatim } from "../widgets/forms";
  import Loading from "../widgets/Loading.svelte";
  import { loadEntries, matching, type Kind } from "./library";
  import LibraryRow from "./LibraryRow.svelte";

  const { server, kind }: { server: ServerView; kind: Kind } = $props();
  const MOST_SHOWN = 200;

  let filter = $state("");
  const id = $derived(server.id);
  const edition = $derived(`${server.library.edition} ${server.status}`);
  const entries = new Fetched(() => {
    void edition;
    return loadEntries(kind, id);
  });
  const found = $derived(matching(entries.value ?? [], filter));
</script>

<input
  class="field"
  type="search"
  aria-label={t.extras.filter[kind]}
  placeholder={t.extras.filter[kind]}
  bind:value={filter}
  {...verbatim}
/>
<Failure problem={entries.problem} />
{#if entries.loading}
  <Loading />
{:else if found.length > 0}
  <div class="card divided">
    {#each found.slice(0, MOST_SHOWN) as entry (entry.name)}
      <LibraryRow {entry} updates={server.library.updates} />
    {/each}
  </div>
  {#if found.length > MOST_SHOWN}<p class="small dim">{t.extras.more(found.length - MOST_SHOWN)}</p>{/if}
{:else if entries.value}
  <p class="dim">{t.extras.noMatch}</p>
{/if}
