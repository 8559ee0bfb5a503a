<script lang="ts">
  import { untrack } from "svelte";
  import { query, send, type Api, type ProviderDraft, type ProviderView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { Task } from "../state/notices.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { submitting, verbatim } from "../widgets/forms";
  import Link from "../widgets/Link.svelte";
  import { describeKey, splitModel } from "./providers";

  /** `provider` is absent for a new one. */
  const { provider, onsaved }: { provider?: ProviderView; onsaved: (id: string) => void } = $props();
  const id = $props.id();
  const MOST_SUGGESTED = 12;

  const first = untrack(() => provider);
  const current = splitModel(app.models.current ?? "");
  let name = $state(first?.id ?? "custom");
  let address = $state(first?.base_url ?? "");
  let api = $state<Api>(first?.api ?? "chat");
  let key = $state("");
  let model = $state(current.provider === first?.id ? current.model : (first?.models[0] ?? ""));
  let listed = $state<string[] | null>(null);
  let done = $state<"works" | "saved" | null>(null);
  let form: HTMLFormElement;
  const task = new Task();

  const names = $derived([...new Set(listed ?? provider?.models ?? [])]);
  const matching = $derived(
    names.includes(model) ? names : names.filter((other) => other.toLowerCase().includes(model.trim().toLowerCase())),
  );
  const needsKey = $derived(
    provider?.key.type === "missing" && !provider.local && provider.help_url !== null && address === provider.base_url,
  );

  // A field left as it was is not sent, so that an address from the environment is not frozen into the file.
  const draft = (): ProviderDraft => ({
    id: name.trim(),
    base_url: address.trim() === provider?.base_url ? null : address.trim(),
    api: provider ? null : api,
    key: key.trim() || null,
  });

  function run(work: () => Promise<unknown>) {
    done = null;
    task.run(work);
  }

  async function fetchList() {
    listed = await query("names", { type: "list_models", provider: draft() });
    model ||= listed[0] ?? "";
  }

  async function test() {
    if (!form.reportValidity()) return;
    await send({ type: "test_model", provider: draft(), model: model.trim() });
    done = "works";
  }

  async function save() {
    const saved = draft();
    await send({ type: "save_provider", provider: saved });
    await send({ type: "choose_model", model: `${saved.id}:${model.trim()}` });
    key = "";
    done = "saved";
    onsaved(saved.id);
  }
</script>

<form bind:this={form} class="stack" onsubmit={submitting(() => run(save))} oninput={() => (done = null)}>
  {#if !provider}
    <div class="row">
      <label class="labelled grow">
        <span>{t.models.name}</span>
        <input
          class="field"
          required
          pattern="[A-Za-z0-9_\-]+"
          title={t.models.nameHint}
          bind:value={name}
          {...verbatim}
        />
      </label>
      <label class="labelled grow">
        <span>{t.models.api}</span>
        <select class="field" bind:value={api}>
          {#each Object.entries(t.models.apis) as [value, label] (value)}<option {value}>{label}</option>{/each}
        </select>
      </label>
    </div>
  {/if}
  <label class="labelled">
    <span>{t.models.address}</span>
    <input class="field" required placeholder="https://example.com/v1" bind:value={address} {...verbatim} />
  </label>
  <div class="labelled">
    <div class="row">
      <label class="grow" for="{id}-key">{t.models.key}</label>
      {#if provider?.key.type === "saved"}
        <button type="button" class="link" onclick={() => run(() => send({ type: "forget_key", provider: name }))}>
          {t.models.forgetKey}
        </button>
      {:else if provider?.help_url}
        <Link url={provider.help_url}>
          {provider.local ? t.models.download(provider.label) : t.models.getKey(provider.label)}
        </Link>
      {/if}
    </div>
    <input
      id="{id}-key"
      class="field"
      type="password"
      autocomplete="off"
      required={needsKey}
      placeholder={(provider && describeKey(provider)) || (needsKey ? t.models.keyPlaceholder : t.models.keyOptional)}
      bind:value={key}
    />
  </div>
  <div class="labelled">
    <label for="{id}-model">{t.models.model}</label>
    <div class="row">
      <input
        id="{id}-model"
        class="field"
        required
        placeholder={t.models.modelPlaceholder}
        bind:value={model}
        {...verbatim}
      />
      <button type="button" class="button" disabled={task.busy || !address.trim()} onclick={() => run(fetchList)}>
        {t.models.fetch}
      </button>
    </div>
    {#if matching.length > 0}
      <div class="row wrapping names">
        {#each matching.slice(0, MOST_SUGGESTED) as other (other)}
          <button type="button" class="tag" aria-pressed={other === model} onclick={() => (model = other)}>
            {other}
          </button>
        {/each}
        {#if matching.length > MOST_SUGGESTED}<span class="small dim">
            {t.models.more(matching.length - MOST_SUGGESTED)}
          </span>{/if}
      </div>
    {:else if listed?.length === 0}
      <p class="small dim">{t.models.noneListed}</p>
    {/if}
  </div>
  <Failure problem={task.problem} />
  <div class="row actions">
    <button class="button primary" disabled={task.busy}>{t.models.save}</button>
    <button type="button" class="button" disabled={task.busy} onclick={() => run(test)}>{t.models.test}</button>
    <span class="small {done ? 'ok' : 'dim'}" role="status">
      {done ? `✓ ${t.models[done]}` : task.busy ? t.chat.working : ""}
    </span>
  </div>
</form>

<style>
  .names {
    gap: 5px;
    margin-top: 3px;
  }
  .tag {
    padding: 2px 9px;
  }
  .tag[aria-pressed="true"],
  .tag:hover {
    background: var(--tint);
    color: var(--accent);
  }
  .actions {
    margin-top: 4px;
  }
</style>
