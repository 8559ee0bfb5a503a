<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { act } from "../state/notices.svelte";
  import { draftOf, suggestions } from "./suggestions";
</script>

<div class="card divided">
  {#each suggestions() as suggestion (suggestion.name)}
    <div class="row">
      <div class="grow">
        <b>{suggestion.name}</b>
        <span class="small dim">{t.editing.suggestions[suggestion.name]}</span>
        <p class="small dim cut">{suggestion.url}</p>
      </div>
      {#if suggestion.signIn}<span class="tag">{t.editing.needsSignIn}</span>{/if}
      <button
        class="button"
        aria-label={t.editing.addNamed(suggestion.name)}
        onclick={() => act({ type: "add_servers", scope: "user", servers: [draftOf(suggestion)] })}
      >
        {t.editing.add}
      </button>
    </div>
  {/each}
</div>

<style>
  .card {
    width: min(460px, 100vw - 300px);
    text-align: start;
  }
  b {
    margin-right: 4px;
  }
</style>
