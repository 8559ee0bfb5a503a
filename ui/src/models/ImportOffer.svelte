<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { act } from "../state/notices.svelte";
</script>

{#if app.project.model_import}
  {const { variable, base_url } = $derived(app.project.model_import)}
  <section class="card padded stack" aria-label={t.models.import}>
    <div>
      <h2>{t.models.importTitle(variable)}</h2>
      <p class="small dim">{t.models.importBody}</p>
    </div>
    <div class="row">
      <code class="well grow wrap">{base_url}</code>
      <button class="button" onclick={() => act({ type: "import_model", base_url, accept: false })}>
        {t.models.decline}
      </button>
      <button class="button primary" onclick={() => act({ type: "import_model", base_url, accept: true })}>
        {t.models.import}
      </button>
    </div>
  </section>
{/if}
