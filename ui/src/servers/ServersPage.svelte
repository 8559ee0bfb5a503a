<script lang="ts">
  import Plug from "@lucide/svelte/icons/plug";
  import type { ToolHit } from "../backend";
  import { dotted } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";
  import Empty from "../widgets/Empty.svelte";
  import { focus } from "../widgets/forms";
  import Loading from "../widgets/Loading.svelte";
  import FileProblems from "./FileProblems.svelte";
  import ImportDialog from "./ImportDialog.svelte";
  import ServerDetail from "./ServerDetail.svelte";
  import ServerDialog from "./ServerDialog.svelte";
  import ServerList from "./ServerList.svelte";
  import { toolCount, troubles } from "./status";
  import Suggestions from "./Suggestions.svelte";
  import ToolSearch from "./ToolSearch.svelte";

  let dialog = $state<"add" | "import" | null>(null);
  let detail = $state<HTMLElement>();
  let search = $state("");
  const servers = $derived(app.project.servers);
  const shown = $derived(
    servers.find(({ id }) => id === view.server) ?? servers.find(({ scope }) => scope === "project") ?? servers[0],
  );

  function showTool({ server, name }: ToolHit) {
    search = "";
    view.showServers(server, name);
  }
</script>

<header class="page-header row">
  <h1 tabindex="-1" {@attach focus}>{t.servers.title}</h1>
  <span class="grow cut small dim">
    {dotted(!app.project.loading && t.common.tools(toolCount(servers)), ...troubles(app.project))}
  </span>
  {#if servers.length > 1}
    <input
      class="field"
      type="search"
      aria-label={t.servers.search}
      placeholder={t.servers.search}
      bind:value={search}
    />
  {/if}
  <button class="button" onclick={() => (dialog = "import")}>{t.editing.import}</button>
  <button class="button primary" onclick={() => (dialog = "add")}>{t.editing.addServer}</button>
</header>
<FileProblems problems={app.project.problems} />

{#if shown}
  <div class="panes">
    <ServerList
      current={search.trim() ? null : shown.id}
      onchoose={() => (search = "")}
      onenter={() => detail?.focus()}
    />
    <div class="scroll detail" tabindex="-1" bind:this={detail}>
      {#if search.trim()}
        <ToolSearch text={search} onchoose={showTool} />
      {:else}
        {#key shown.id}<ServerDetail server={shown} />{/key}
      {/if}
    </div>
  </div>
{:else if app.project.loading}
  <div class="detail"><Loading /></div>
{:else}
  <div class="scroll centred">
    <Empty icon={Plug} title={t.servers.empty} hint={t.editing.emptyHint}><Suggestions /></Empty>
  </div>
{/if}

{#if dialog === "add"}
  <ServerDialog onclose={() => (dialog = null)} />
{:else if dialog === "import"}
  <ImportDialog onclose={() => (dialog = null)} />
{/if}

<style>
  input {
    width: min(220px, 18vw);
  }
  .panes {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .detail {
    padding: 18px 24px;
  }
  .centred {
    display: flex;
  }
  @media (max-width: 960px) {
    .detail {
      padding: 14px 16px;
    }
  }
  @media (max-width: 760px) {
    .panes {
      flex-direction: column;
    }
  }
</style>
