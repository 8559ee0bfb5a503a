<script lang="ts">
  import { onMount } from "svelte";
  import { query, send, type Request, type SavedTrust } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import Failure from "../widgets/Failure.svelte";
  import Loading from "../widgets/Loading.svelte";

  const task = new Task();
  let saved = $state.raw<SavedTrust | null>(null);

  function load(change?: Request) {
    task.enqueue(async () => {
      if (change) await send(change);
      saved = await query("saved_trust", { type: "saved_trust" });
    });
  }
  onMount(load);
</script>

<Failure problem={task.problem} />
{#if saved}
  <div>
    <h2>{t.settings.approved}</h2>
    <p class="small dim">{t.settings.approvedLead}</p>
  </div>
  <div class="card divided">
    {#each saved.approvals as approval, index (index)}
      <div class="row" data-server={approval.name}>
        <b class="wrap">{approval.name}</b><span class="grow small dim wrap">{approval.project_root}</span>
        <button class="button flat" onclick={() => load({ type: "forget_approval", approval })}>
          {t.servers.revoke}
        </button>
      </div>
    {:else}
      <p class="row dim">{t.settings.noApprovals}</p>
    {/each}
  </div>
  <div>
    <h2>{t.settings.denied}</h2>
    <p class="small dim">{t.settings.deniedLead}</p>
  </div>
  <div class="card divided">
    {#each saved.denied as name, index (index)}
      <div class="row" data-server={name}>
        <b class="grow wrap">{name}</b>
        <button class="button flat" onclick={() => load({ type: "forget_denial", name })}>{t.common.remove}</button>
      </div>
    {:else}
      <p class="row dim">{t.settings.noDenials}</p>
    {/each}
  </div>
{:else if task.busy}
  <Loading />
{/if}
