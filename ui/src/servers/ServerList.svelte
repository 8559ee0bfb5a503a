<script lang="ts">
  import type { Scope, ServerView } from "../backend";
  import { dotted, fileName } from "../i18n/format";
  import { explain, t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";
  import { watchMemory } from "./memory.svelte";
  import { remedyFor } from "./status";
  import StatusDot from "./StatusDot.svelte";

  interface Props {
    current: string | null;
    onchoose: () => void;
    /** The user wants to go from the list to the server on show. */
    onenter: () => void;
  }
  const { current, onchoose, onenter }: Props = $props();
  const SCOPES: Scope[] = ["project", "explicit", "user"];
  const memoryOf = watchMemory();
  let list: HTMLElement;

  function caption(scope: Scope, servers: ServerView[]): string {
    const [source, ...others] = new Set(servers.map((server) => server.source));
    return dotted(t.servers.scopes[scope], scope !== "user" && others.length === 0 && source && fileName(source));
  }

  function describe({ id, status, error, progress, tool_count }: ServerView): string {
    if (error && (status === "error" || status === "unauthenticated")) return explain(error);
    return dotted(
      t.servers.statuses[status],
      tool_count > 0 && t.common.tools(tool_count).replace(" ", "\u00a0"),
      memoryOf(id),
      status === "connecting" && progress,
    );
  }

  function choose(id: string) {
    view.showServers(id);
    onchoose();
  }

  // Past either end, Tab leaves the list as it does anywhere else.
  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    // GTK gives Shift+Tab a key name of its own, so the code is used.
    const steps: Partial<Record<string, number>> = { Tab: event.shiftKey ? -1 : 1, ArrowUp: -1, ArrowDown: 1 };
    const step = steps[event.key] ?? steps[event.code];
    const all = [...list.querySelectorAll<HTMLElement>(".summary")];
    const next = step && all[all.indexOf(event.currentTarget) + step];
    if (next) {
      event.preventDefault();
      next.focus();
      next.click();
    } else if (event.key === "Enter" || event.key === "ArrowRight") {
      event.preventDefault();
      event.currentTarget.click();
      onenter();
    }
  }
</script>

<div class="list" bind:this={list}>
  {#each SCOPES as scope (scope)}
    {const servers = $derived(app.project.servers.filter((server) => server.scope === scope))}
    {#if servers.length > 0}<h2 class="caption">{caption(scope, servers)}</h2>{/if}
    {#each servers as server (server.id)}
      {const remedy = $derived(remedyFor(server))}
      <div class={["item", { current: server.id === current }]} data-server={server.id} data-status={server.status}>
        <button
          class="summary"
          aria-current={server.id === current}
          tabindex={current === null || server.id === current ? 0 : -1}
          onclick={(event) => {
            event.currentTarget.focus();
            choose(server.id);
          }}
          {onkeydown}
        >
          <span class="row">
            <StatusDot status={server.status} /><b class="grow cut">{server.name}</b>
            {#if server.transport}<span class="tag">{server.transport}</span>{/if}
          </span>
          <span
            class={["state small dim", { bad: server.status === "error", warn: server.status === "unauthenticated" }]}
          >
            {describe(server)}
          </span>
        </button>
        {#if remedy && server.id !== current}
          <button
            class={["button", { primary: server.status === "unauthenticated" }]}
            tabindex="-1"
            onclick={remedy.run}
          >
            {remedy.label}
          </button>
        {/if}
      </div>
    {/each}
  {/each}
  <p class="keys small dim">{t.editing.listKeys}</p>
</div>

<style>
  .list {
    flex: none;
    width: clamp(210px, 24.2vw, 310px);
    padding: 0 10px 10px;
    overflow-y: auto;
    border-right: 1px solid var(--line);
  }
  .keys {
    padding: 10px 9px;
  }
  .list:not(:has(:focus-visible)) .keys {
    display: none;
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
