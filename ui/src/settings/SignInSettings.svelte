<script lang="ts">
  import { untrack } from "svelte";
  import { query, send, type SavedSignIn } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { signIn, signOut } from "../servers/status";
  import { app, changeSettings } from "../state/app.svelte";
  import { Task } from "../state/notices.svelte";
  import Failure from "../widgets/Failure.svelte";
  import ChoiceSetting from "./ChoiceSetting.svelte";

  const task = new Task();
  let others = $state.raw<SavedSignIn[]>([]);
  const servers = $derived(
    app.project.servers.filter(({ signed_in, status }) => signed_in || status === "unauthenticated"),
  );

  function load(record?: string) {
    task.enqueue(async () => {
      if (record) await send({ type: "forget_sign_in", record });
      others = await query("sign_ins", { type: "other_sign_ins" });
    });
  }
  // A server that is removed or turned off moves from one list to the other.
  const ids = $derived(servers.map(({ id }) => id).join());
  $effect(() => {
    void ids;
    untrack(load);
  });
</script>

<div class="card divided">
  {#each servers as server (server.id)}
    {const store = $derived(server.status === "unauthenticated" ? null : server.signed_in)}
    <div class="row">
      <div class="grow">
        <b class="wrap">{server.name}</b> <span class="small dim wrap">{server.target}</span>
        <p class={["small", store ? "dim" : "warn"]}>
          {store ? t.servers.signedIn(t.common.stores[store]) : t.servers.statuses.unauthenticated}
        </p>
      </div>
      {#if server.signed_in}
        <button class="button" aria-label={t.settings.signOutOf(server.name)} onclick={() => signOut(server.id)}>
          {t.servers.signOut}
        </button>
      {/if}
      {#if !store}
        <button class="button primary" aria-label={t.signIn.title(server.name)} onclick={() => signIn(server.id)}>
          {t.signIn.action}
        </button>
      {/if}
    </div>
  {:else}
    <p class="row dim">{t.settings.noSignIns}</p>
  {/each}
</div>
<Failure problem={task.problem} />
{#if others.length > 0}
  <div>
    <h2>{t.settings.otherSignIns}</h2>
    <p class="small dim">{t.settings.otherSignInsLead}</p>
  </div>
  <div class="card divided">
    {#each others as { record, server, store } (record)}
      <div class="row">
        <b class="wrap">{server}</b><span class="grow small dim">{t.settings.storages[store]}</span>
        <button class="button flat" aria-label={t.settings.forgetNamed(server)} onclick={() => load(record)}>
          {t.settings.forget}
        </button>
      </div>
    {/each}
  </div>
{/if}
<div class="card">
  <ChoiceSetting
    label={t.settings.storage}
    hint={t.settings.storageHint}
    value={app.settings.token_storage}
    choices={t.settings.storages}
    save={(token_storage) => changeSettings({ token_storage })}
  />
</div>
