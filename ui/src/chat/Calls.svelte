<script lang="ts">
  import { dotted } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import CallEntry from "./CallEntry.svelte";
  import CallLine from "./CallLine.svelte";
  import { unfolded } from "./folds";
  import { toRuns, type Call } from "./rows";
  import { timeRunning } from "./timing";

  const { calls }: { calls: Call[] } = $props();
</script>

<div class="card divided">
  {#each toRuns(calls) as run (run[0].id)}
    {#if run.length === 1}
      <CallEntry call={run[0]} />
    {:else}
      {const key = $derived(`run ${run[0].id}`)}
      {const byRule = $derived(run.every((call) => call.allowed_by?.type === "rule"))}
      <div data-server={run[0].server} data-tool={run[0].tool} data-outcome="ok">
        <CallLine
          {key}
          call={run[0]}
          summary={dotted(t.chat.calls(run.length), byRule && t.chat.allowedBy.rule)}
          duration={timeRunning(run)}
        />
      </div>
      {#if unfolded.has(key)}
        <div class="members divided">
          {#each run as call (call.id)}<CallEntry {call} />{/each}
        </div>
      {/if}
    {/if}
  {/each}
</div>

<style>
  .members {
    margin-left: 23px;
  }
</style>
