<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { t } from "../i18n/index.svelte";
  import { history } from "./actions.svelte";
</script>

<div class="notices" aria-live="polite">
  {#each history.deleted as deleted (deleted)}
    {const text = $derived(t.history.deleted(deleted.title))}
    <div class="card row small" role="group" aria-label={text}>
      <span class="grow cut" title={text}>{text}</span>
      <button class="link" onclick={() => history.restore(deleted)}>{t.history.undo}</button>
      <button class="button flat square compact" aria-label={t.common.dismiss} onclick={() => history.erase(deleted)}>
        <X />
      </button>
    </div>
  {/each}
</div>

<style>
  .notices {
    flex: none;
    max-height: 130px;
    overflow-y: auto;
  }
  .card {
    gap: 5px;
    margin-top: 6px;
    padding: 5px 4px 5px 9px;
    background: var(--raised);
  }
</style>
