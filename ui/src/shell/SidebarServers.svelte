<script lang="ts">
  import type { ServerView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { remedyFor, toolCount } from "../servers/status";
  import StatusDot from "../servers/StatusDot.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";

  const servers = $derived(app.project.servers);

  function brief({ status, tool_count }: ServerView): string {
    const words: Partial<Record<ServerView["status"], string>> = t.servers.brief;
    return words[status] ?? (status === "ok" ? String(tool_count) : "");
  }
</script>

<section aria-label={t.servers.title}>
  <button class="item caption" aria-current={view.page === "servers"} onclick={() => view.showServers()}>
    <span class="grow">{t.servers.title}</span>
    <span>{app.project.loading ? t.common.loading : t.common.tools(toolCount(servers))}</span>
  </button>
  <div class="list">
    {#each servers as server (server.id)}
      {const remedy = $derived(remedyFor(server))}
      <div class="item server" data-server={server.id} data-status={server.status}>
        <button class="row grow name" onclick={() => view.showServers(server.id)}>
          <StatusDot status={server.status} />
          <span class="grow cut">{server.name}</span>
          {#if !remedy}<span class="small dim">{brief(server)}</span>{/if}
        </button>
        {#if remedy && server.status === "error"}
          <button class="link" onclick={() => view.showServers(server.id)}>{t.servers.fix}</button>
        {:else if remedy}
          <button class="link" onclick={remedy.run}>{remedy.label}</button>
        {/if}
      </div>
    {/each}
  </div>
</section>

<style>
  .caption {
    margin-top: 8px;
    padding-block: 5px;
  }
  .list {
    max-height: 36vh;
    overflow-y: auto;
  }
  .server {
    gap: 0;
    margin-top: 1px;
    padding: 0;
  }
  .name,
  .link {
    padding: 6px 9px;
    border-radius: 7px;
    outline-offset: -2px;
  }
</style>
