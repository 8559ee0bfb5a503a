<script lang="ts">
  import FileDiff from "@lucide/svelte/icons/file-diff";
  import { dotted, fileName } from "../i18n/format";
  import { explain, t } from "../i18n/index.svelte";
  import { spellOut } from "../widgets/unseen";
  import { changes } from "./changes.svelte";
  import UndoButton from "./UndoButton.svelte";

  const NAMED_FILES = 6;

  const { turn }: { turn: string } = $props();
  const own = $derived(changes.sets?.filter((set) => set.turn === turn) ?? []);
  const set = $derived(own.find(({ origin }) => origin === "turn"));
  const offered = $derived(set?.all_undone ? own.find((one) => one.origin === "undo" && !one.all_undone) : set);
</script>

{#if set && set.file_count + set.uncovered_count > 0}
  {const names = $derived(
    [...set.files, ...set.uncovered].slice(0, NAMED_FILES).map(({ path }) => spellOut(fileName(path))),
  )}
  <div class="card row line">
    <FileDiff class="dim" />
    <b class="fixed">{t.changes.changed(set.file_count + set.uncovered_count)}</b>
    {#if set.all_undone}<span class="tag">{t.changes.undone}</span>{/if}
    {#if set.uncovered_count > 0}<span class="tag warn">{t.changes.uncovered(set.uncovered_count)}</span>{/if}
    <span class="grow cut dim">{dotted(...names)}</span>
    <button class="button flat compact" onclick={() => (changes.shown = true)}>{t.changes.review}</button>
    {#if offered && offered.file_count > 0}<UndoButton set={offered} />{/if}
  </div>
{:else if set?.problem}
  <p class="small dim">{explain(set.problem)}</p>
{/if}

<style>
  .line,
  p {
    margin-bottom: 14px;
  }
  .line {
    padding: 6px 8px 6px 12px;
    font-size: 13px;
  }
</style>
