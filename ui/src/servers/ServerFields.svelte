<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { verbatim } from "../widgets/forms";
  import type { ServerForm } from "./form";
  import PairFields from "./PairFields.svelte";

  let { form = $bindable() }: { form: ServerForm } = $props();
</script>

<div class="halves">
  <label class="labelled">
    <span>{t.editing.name}</span>
    <input class="field" required bind:value={form.name} {...verbatim} />
  </label>
  <label class="labelled">
    <span>{t.editing.kind}</span>
    <select class="field" bind:value={form.remote}>
      <option value={false}>{t.editing.local}</option>
      <option value={true}>{t.editing.remote}</option>
    </select>
  </label>
  {#if form.remote}
    <label class="labelled">
      <span>{t.editing.address}</span>
      <input class="field mono" required placeholder="https://example.com/mcp" bind:value={form.url} {...verbatim} />
    </label>
    <label class="labelled">
      <span>{t.editing.transport}</span>
      <select class="field" bind:value={form.transport}>
        <option value="">{t.editing.automatic}</option>
        <option value="http">Streamable HTTP</option>
        <option value="sse">HTTP+SSE</option>
      </select>
    </label>
  {:else}
    <label class="labelled">
      <span>{t.editing.command}</span>
      <input class="field mono" required placeholder="npx" bind:value={form.command} {...verbatim} />
    </label>
    <label class="labelled">
      <span>{t.editing.folder}</span>
      <input class="field mono" placeholder={t.common.optional} bind:value={form.cwd} {...verbatim} />
    </label>
  {/if}
</div>
{#if form.remote}
  <label class="row small"><input type="checkbox" bind:checked={form.secretUrl} />{t.editing.secretAddress}</label>
  <PairFields kind="headers" bind:pairs={form.headers} />
{:else}
  <label class="labelled">
    <span>{t.editing.args}</span>
    <textarea
      class="field mono"
      rows={Math.min(Math.max(form.args.split("\n").length, 2), 8)}
      bind:value={form.args}
      {...verbatim}></textarea>
  </label>
  <PairFields kind="env" bind:pairs={form.env} />
{/if}

<style>
  .halves {
    display: grid;
    grid-template-columns: 3fr 2fr;
    gap: 12px;
  }
</style>
