<script lang="ts">
  import { onMount } from "svelte";
  import { query, type Imports, type OtherClient } from "../backend";
  import { explain, t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import Callout from "../widgets/Callout.svelte";
  import Dialog from "../widgets/Dialog.svelte";
  import Failure from "../widgets/Failure.svelte";
  import Loading from "../widgets/Loading.svelte";
  import { spellOut } from "../widgets/unseen";

  const { onclose }: { onclose: () => void } = $props();
  const CLIENTS: Record<OtherClient, string> = {
    "claude-desktop": "Claude Desktop",
    "claude-code": "Claude Code",
    cursor: "Cursor",
    vscode: "VS Code",
    codex: "Codex",
  };

  const task = new Task();
  let found = $state.raw<Imports | null>(null);
  let keys = $state<string[]>([]);

  onMount(() => {
    task.run(async () => {
      found = await query("imports", { type: "find_imports", clients: [] });
      keys = found.offers.filter(({ obstacle }) => !obstacle).map(({ key }) => key);
    });
  });

  async function save() {
    const [first] = await query("names", { type: "import_servers", clients: [], keys });
    onclose();
    view.showServers(first);
  }
</script>

<Dialog title={t.editing.importTitle} lead={t.editing.importLead} wide oncancel={onclose}>
  {#if found}
    {#each found.problems as problem, index (index)}<Callout tone="warn" text={explain(problem)} />{/each}
    {#if found.offers.length > 0}
      <div class="card divided fixed">
        {#each found.offers as { key, name, client, scope, target, obstacle } (key)}
          <label class="row">
            <input type="checkbox" value={key} disabled={obstacle !== null} bind:group={keys} />
            <span class="grow">
              <span class="row">
                <b class="cut">{name}</b><span class="tag">{CLIENTS[client]}</span>
                <span class="tag">{t.servers.scopes[scope]}</span>
              </span>
              <code class="dim wrap">{spellOut(target)}</code>
              {#if obstacle?.code === "edit_name_taken"}
                <span class="note small dim">{t.editing.alreadyHere}</span>
              {:else if obstacle}
                <span class="note small bad wrap">{explain(obstacle)}</span>
              {/if}
            </span>
          </label>
        {/each}
      </div>
    {:else}
      <Callout tone="plain" text={t.editing.nothingToImport} />
    {/if}
  {:else if task.busy}
    <Loading />
  {/if}
  {#snippet footer()}
    <div class="grow"><Failure problem={task.problem} /></div>
    <button class="button" onclick={onclose}>{t.common.cancel}</button>
    <button class="button primary" disabled={task.busy || keys.length === 0} onclick={() => task.run(save)}>
      {t.editing.importCount(keys.length)}
    </button>
  {/snippet}
</Dialog>

<style>
  div.card {
    overflow: visible;
  }
  label {
    gap: 12px;
  }
  .note {
    display: block;
  }
</style>
