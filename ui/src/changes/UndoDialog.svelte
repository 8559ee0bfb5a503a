<script lang="ts">
  import { onMount } from "svelte";
  import { query, type ChangeSet, type PlannedFile, type Problem } from "../backend";
  import { explain, t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import Callout from "../widgets/Callout.svelte";
  import Dialog from "../widgets/Dialog.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { changes } from "./changes.svelte";
  import FileName from "./FileName.svelte";

  const LISTED_FILES = 300;
  const LISTED_FAILURES = 5;

  const { set, file }: { set: ChangeSet; file: number | null } = $props();
  const task = new Task();
  let plan = $state.raw<PlannedFile[]>();
  let failures = $state.raw<Problem[]>([]);
  let ticks = $state<Record<number, boolean>>({});

  const words = $derived(set.origin === "undo" ? t.changes.redoing : t.changes.undoing);
  // Only a file that is as the turn left it starts out ticked.
  const isTicked = ({ file, state }: PlannedFile) => ticks[file.id] ?? state === "ready";
  const chosen = $derived(plan?.filter(isTicked) ?? []);

  async function makePlan() {
    const all = await query("undo_plan", { type: "plan_undo", set: set.id, file });
    const doubtful = all.filter(({ state }) => state !== "ready" && state !== "restored");
    plan = [...doubtful, ...all.filter(({ state }) => state === "ready")];
    ticks = {};
  }

  async function undo() {
    const files = chosen.map(({ file, seal }) => ({ id: file.id, seal }));
    ({ failures } = await query("undone", { type: "undo", set: set.id, files }));
    await changes.load();
    if (failures.length > 0) await makePlan();
    else close();
  }

  function close() {
    changes.undoing = null;
  }

  onMount(() => void task.run(makePlan));
</script>

<Dialog title={words.title} lead={words.lead} oncancel={close}>
  {#each failures.slice(0, LISTED_FAILURES) as problem, index (index)}<Failure {problem} />{/each}
  <Failure problem={task.problem} />
  {#if set.problem}<Callout tone="warn" text={explain(set.problem)} />{/if}
  {#if plan?.length === 0}
    <Callout tone="plain" text={t.changes.nothingLeft} />
  {:else if plan}
    <div class="card divided list">
      {#each plan.slice(0, LISTED_FILES) as planned (planned.file.id)}
        <label>
          <span class="row">
            <input
              type="checkbox"
              checked={isTicked(planned)}
              disabled={planned.state === "blocked"}
              onchange={({ currentTarget }) => (ticks[planned.file.id] = currentTarget.checked)}
            />
            <FileName file={planned.file} />
            <span class="fixed small dim">{t.changes.effects[isTicked(planned) ? planned.file.kind : "none"]}</span>
          </span>
          {#if planned.state !== "ready" && planned.state !== "restored"}
            <span class="caution small warn">{t.changes.cautions[planned.state]}</span>
          {/if}
        </label>
      {/each}
      {#if plan.length > LISTED_FILES}<p class="row small dim">{t.changes.more(plan.length - LISTED_FILES)}</p>{/if}
    </div>
  {/if}
  {#if file === null && set.uncovered_count > 0}<p class="small warn">{t.changes.staying(set.uncovered_count)}</p>{/if}
  <p class="small dim">{t.changes.limits}</p>
  {#snippet footer()}
    <span class="grow"></span>
    <button class="button" onclick={close}>{t.common.cancel}</button>
    <button class="button primary" disabled={task.busy || chosen.length === 0} onclick={() => task.run(undo)}>
      {words.confirm(chosen.length)}
    </button>
  {/snippet}
</Dialog>

<style>
  /* A grid shrinks a child that hides its overflow, where the dialog should scroll. */
  .list.card {
    overflow: visible;
  }
  label {
    display: block;
    padding: 7px 12px;
    cursor: pointer;
  }
  .caution {
    display: block;
    padding-left: 24px;
  }
</style>
