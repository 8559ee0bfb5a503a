<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { toolCount, troubles } from "../servers/status";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";

  const count = $derived(toolCount(app.project.servers));
  const rest = $derived(troubles(app.project));
  const loaded = $derived(count > 0 || app.project.servers.some(({ status }) => status === "ok" || status === "idle"));
</script>

<div role="status">
  {#if !app.project.loading}
    <button class="button flat compact" onclick={() => view.showServers()}>
      <span class="cut">
        {#if loaded}<span class="ok">✓</span> {t.chat.loaded(count)}{:else if rest.length === 0}{t.chat
            .noServers}{:else}{t.servers.title}{/if}{rest.map((phrase) => ` · ${phrase}`).join("")}
      </span>
    </button>
  {/if}
</div>

<style>
  div {
    display: flex;
    min-width: 0;
  }
  /* The tick is in a rarely used part of Inter, which the first frame should not wait for. */
  .ok {
    font-family: sans-serif;
  }
  button {
    flex: initial;
    min-width: 0;
  }
</style>
