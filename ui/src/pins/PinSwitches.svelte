<script lang="ts">
  import type { PinsView, ServerOptions } from "../backend";
  import { t } from "../i18n/index.svelte";

  interface Props {
    pins: PinsView;
    options: ServerOptions;
    /** Whether to offer "I am editing this server" for one that runs no script of the project. */
    editable?: boolean;
    onchange: (options: ServerOptions) => void;
  }
  const { pins, options, editable = false, onchange }: Props = $props();

  const rules = $derived(pins.sandbox ?? (options.sandbox ? { network: true, read: [], write: [] } : null));
  const offersSandbox = $derived(pins.can_sandbox || rules !== null);
  const offersEditing = $derived(editable || options.editing || pins.scripts.length > 0);
</script>

{#snippet tick(option: keyof ServerOptions, label: string, forced = false)}
  <label class="row small">
    <input
      type="checkbox"
      disabled={forced}
      bind:checked={() => forced || options[option], (on) => onchange({ ...options, [option]: on })}
    />
    {label}
  </label>
{/snippet}

{#if pins.package || offersSandbox || offersEditing}
  <div class="row wrapping switches">
    {#if pins.package}{@render tick("keep_version", t.pins.keepVersion)}{/if}
    {#if offersSandbox}{@render tick("sandbox", t.pins.sandbox, pins.sandbox !== null)}{/if}
    {#if offersEditing}{@render tick("editing", t.pins.editing)}{/if}
  </div>
{/if}
{#if rules || options.editing || pins.scripts.length > 0}
  <div class="small">
    {#if rules}
      <p class="dim">{t.pins.sandboxed(rules.network)}</p>
      {#each rules.read as path, index (index)}<p class="warn wrap">{t.pins.alsoReads} <code>{path}</code></p>{/each}
      {#each rules.write as path, index (index)}<p class="warn wrap">{t.pins.alsoWrites} <code>{path}</code></p>{/each}
    {/if}
    {#if options.editing}
      <p class="warn">{t.pins.editingOn}</p>
    {:else if pins.scripts.length > 0}
      <p class="dim wrap">{t.pins.scripts(pins.scripts)}</p>
    {/if}
  </div>
{/if}

<style>
  .switches {
    column-gap: 18px;
  }
</style>
