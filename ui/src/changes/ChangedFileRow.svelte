<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import { query, type ChangedFile, type ChangeDiff, type ChangeSet } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import Diff from "../widgets/Diff.svelte";
  import Failure from "../widgets/Failure.svelte";
  import FileName from "./FileName.svelte";
  import UndoButton from "./UndoButton.svelte";

  const { set, file }: { set: ChangeSet; file: ChangedFile } = $props();
  const task = new Task();
  let open = $state(false);
  let diff = $state.raw<ChangeDiff>();

  function toggle() {
    open = !open;
    if (open)
      task.run(async () => (diff ??= await query("change_diff", { type: "change_diff", set: set.id, file: file.id })));
  }
</script>

<div>
  <div class="row line">
    <button class="row grow name" aria-expanded={open} onclick={toggle}>
      <ChevronRight class="chevron" /><FileName {file} />
    </button>
    {#if !file.undone}
      <UndoButton {set} {file} />
    {:else if !set.all_undone}
      <span class="tag">{t.changes.undone}</span>
    {/if}
  </div>
  {#if open}
    <div class="stack details">
      <Failure problem={task.problem} />
      {#if diff?.modes}<p class="small dim">{t.changes.mode(...diff.modes)}</p>{/if}
      {#if diff?.lines.length}
        <Diff lines={diff.lines} />
      {:else if diff}
        <p class="small dim">{diff.hidden ? t.changes.hidden[diff.hidden] : t.changes.sameContent}</p>
      {/if}
    </div>
  {/if}
</div>

<style>
  .line {
    padding-right: 12px;
  }
  .name {
    padding: 8px 0 8px 12px;
    outline-offset: -2px;
  }
  .details {
    padding: 0 12px 12px 35px;
  }
</style>
