<script lang="ts">
  import type { Scope, ServerView } from "../backend";
  import { dotted, fileName } from "../i18n/format";
  import { explain, t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";
  import { remedyFor } from "./status";
  import StatusDot from "./StatusDot.svelte";

  const { current, onchoose }: { current: string | null; onchoose: () => void } = $props();
  const SCOPES: Scope[] = ["project", "explicit", "user"];

  function caption(scope: Scope, servers: ServerView[]): string {
    const [source, ...others] = new Set(servers.map((server) => server.source));
    return dotted(t.servers.scopes[scope], scope !== "user" && others.length === 0 && source && fileName(source));
  }

  function state({ status, error, progress, tool_count }: ServerView): string {
    if (error && (status === "error" || status === "unauthenticated")) return explain(error);
    return dotted(
      t.servers.statuses[status],
      tool_count > 0 && t.common.tools(tool_count),
      status === "connecting" && progress,
    );
  }

  function choose(id: string) {
    view.showServers(id);
    onchoose();
  }
</script>

<div class="list">
  {#each SCOPES as scope (scope)}
    {const servers = $derived(app.project.servers.filter((server) => server.scope === scope))}
    {#if servers.length > 0}<h2 class="caption">{caption(scope, servers)}</h2>{/if}
    {#each servers as server (server.id)}
      {const remedy = $derived(remedyFor(server))}
      <div class={["item", { current: server.id === current }]} data-server={server.id} data-status={server.status}>
        <button class="summary" aria-current={server.id === current} onclick={() => choose(server.id)}>
          <span class="row">
            <StatusDot status={server.status} /><b class="grow cut">{server.name}</b>
            {#if server.transport}<span class="tag">{server.transport}</span>{/if}
          </span>
          <span
            class={["state small dim", { bad: server.status === "error", warn: server.status === "unauthenticated" }]}
          >
            {state(server)}
          </span>
        </button>
        {#if remedy && server.id !== current}
          <button class={["button", { primary: server.status === "unauthenticated" }]} onclick={remedy.run}>
            {remedy.label}
          </button>
        {/if}
      </div>
    {/each}
  {/each}
</div>

<style>
  .list {
    flex: none;
    width: clamp(210px, 24.2vw, 310px);
    padding: 0 10px 10px;
    overflow-y: auto;
    border-right: 1px solid var(--line);
  }
  .item {
    display: block;
    margin-bottom: 1px;
    padding: 0;
  }
  .summary {
    display: block;
    width: 100%;
    padding: 8px 9px;
    border-radius: 7px;
    outline-offset: -2px;
  }
  .state {
    display: -webkit-box;
    padding-left: 16px;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
  .button {
    height: 28px;
    margin: -2px 0 10px 25px;
  }
  @media (max-width: 760px) {
    .list {
      width: auto;
      max-height: 35%;
      border-right: 0;
      border-bottom: 1px solid var(--line);
    }
  }
</style>
