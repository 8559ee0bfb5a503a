<script lang="ts">
  import Anchor from "@lucide/svelte/icons/anchor";
  import { query, type LocalProvider } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { act, report } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import ProviderForm from "./ProviderForm.svelte";
  import { describeKey } from "./providers";

  let running = $state<LocalProvider[]>([]);
  let chosen = $state(app.models.providers[0]?.id ?? "");
  query("local_providers", { type: "find_local_providers" }).then((found) => (running = found), report);

  const found = $derived(
    app.models.providers.flatMap((provider) => {
      const local = running.find(({ id }) => id === provider.id);
      const how = local ? t.models.runningHere : describeKey(provider);
      return how ? [{ id: provider.id, label: provider.label, how, model: (local ?? provider).models[0] }] : [];
    }),
  );
</script>

<section class="stack loose" aria-label={t.models.welcome}>
  <header class="row">
    <span class="logo"><Anchor /></span>
    <div>
      <h2>{t.models.welcome}</h2>
      <p class="dim">{t.models.lead}</p>
    </div>
  </header>
  {#if found.length > 0}
    <div class="labelled">
      <h3>{t.models.found}</h3>
      <div class="card divided">
        {#each found as { id, label, how, model } (id)}
          <div class="row">
            <b>{label}</b><span class="grow cut small dim">{how}</span>
            {#if model}
              <button class="button use" onclick={() => act({ type: "choose_model", model: `${id}:${model}` })}>
                <span class="cut">{t.models.use(model)}</span>
              </button>
            {:else}
              <button class="button" onclick={() => (chosen = id)}>{t.models.setUp}</button>
            {/if}
          </div>
        {/each}
      </div>
    </div>
  {/if}
  <div class="card padded"><ProviderForm bind:chosen /></div>
  <div class="row">
    <span class="grow small dim">{t.models.skipHint}</span>
    <button class="button flat" onclick={() => (view.firstRunSkipped = true)}>{t.models.skip}</button>
  </div>
</section>

<style>
  section {
    width: 100%;
    max-width: 600px;
    margin: auto;
    padding: 20px 20px 4px;
  }
  header {
    gap: 14px;
  }
  h2 {
    font-size: 20px;
  }
  .logo {
    display: grid;
    flex: none;
    place-items: center;
    width: 44px;
    height: 44px;
    border-radius: 12px;
    background: var(--accent);
    color: var(--on-accent);
  }
  .logo :global(svg) {
    width: 22px;
    height: 22px;
  }
  .use {
    max-width: 45%;
  }
</style>
