<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import { t } from "../i18n/index.svelte";
  import ArgumentForm from "./ArgumentForm.svelte";
  import type { Entry, Values } from "./library";
  import Preview from "./Preview.svelte";

  const { entry, updates }: { entry: Entry; updates: number } = $props();
  let open = $state(false);
  let filled = $state.raw<Values>();
</script>

<div class={{ open }}>
  <button class="row" aria-expanded={open} onclick={() => ([open, filled] = [!open, undefined])}>
    <ChevronRight class="chevron" />
    <span class="cut">{entry.title}</span>
    <code class="grow cut dim">{entry.name === entry.title ? "" : entry.name}</code>
    {#if entry.kind === "resources" && entry.arguments.length > 0}<span class="tag">{t.extras.template}</span>{/if}
  </button>
  {#if open}
    <div class="stack body">
      {#if entry.description}<p class="small dim wrap">{entry.description}</p>{/if}
      {#if entry.arguments.length === 0}
        <Preview {entry} values={{}} {updates} />
      {:else}
        <ArgumentForm {entry} onsubmit={(values) => (filled = values)}>
          <div><button class="button primary">{t.extras.preview}</button></div>
        </ArgumentForm>
        {#if filled}{#key filled}<Preview {entry} values={filled} {updates} />{/key}{/if}
      {/if}
    </div>
  {/if}
</div>

<style>
  .open {
    background: var(--sunk);
  }
  button.row {
    width: 100%;
    padding: 8px 10px;
    outline-offset: -2px;
  }
  .body {
    padding: 0 14px 12px;
  }
</style>
