<script lang="ts">
  import type { ChangeSet } from "../backend";
  import { dotted, formatTime } from "../i18n/format";
  import { explain, t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import ChangedFileRow from "./ChangedFileRow.svelte";
  import FileName from "./FileName.svelte";
  import UndoButton from "./UndoButton.svelte";

  const { set }: { set: ChangeSet } = $props();
  const id = $props.id();
  const asked = $derived(app.page.items.find(({ type, turn }) => type === "user" && turn === set.turn));
  const question = $derived(asked?.type === "user" ? asked.text : t.changes.earlierTurn);
  const count = $derived(set.file_count + set.uncovered_count);
  const unlisted = $derived(count - set.files.length - set.uncovered.length);
</script>

<article class="card divided" aria-labelledby={id}>
  <header class="row">
    <div class="grow">
      <h2 {id} class="cut">{set.origin === "turn" ? question : t.changes.origins[set.origin](question)}</h2>
      <p class="small dim">
        {dotted(formatTime(set.at_ms), count > 0 && t.changes.changed(count))}
      </p>
    </div>
    {#if set.all_undone}
      <span class="tag">{t.changes.undone}</span>
    {:else if set.file_count > 0}
      <UndoButton {set} />
    {/if}
  </header>
  {#if set.running}<p class="row small dim">{t.changes.running}</p>{/if}
  {#if set.problem}<p class="row small warn">{explain(set.problem)}</p>{/if}
  {#each set.files as file (file.id)}<ChangedFileRow {set} {file} />{/each}
  {#each set.uncovered as file, index (index)}
    <div class="row uncovered">
      <FileName {file} />
      <span class="tag warn">{t.changes.reasons[file.reason]}</span>
    </div>
  {/each}
  {#if unlisted > 0}<p class="row small dim">{t.changes.more(unlisted)}</p>{/if}
</article>

<style>
  header {
    background: var(--side);
  }
  .row.uncovered {
    padding-left: 35px;
  }
</style>
