<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import ProviderFields from "./ProviderFields.svelte";

  /** `chosen` is a provider's id, or "" for a new one. */
  let { chosen = $bindable() }: { chosen: string } = $props();
</script>

<div class="stack">
  <label class="labelled">
    <span>{t.models.provider}</span>
    <select class="field" bind:value={chosen}>
      {#each app.models.providers as { id, label } (id)}<option value={id}>{label}</option>{/each}
      <option value="">{t.models.other}</option>
    </select>
  </label>
  <!-- Fresh fields for each provider, so that a key typed for one is never sent to another. -->
  {#key chosen}
    <ProviderFields provider={app.models.providers.find(({ id }) => id === chosen)} onsaved={(id) => (chosen = id)} />
  {/key}
</div>
