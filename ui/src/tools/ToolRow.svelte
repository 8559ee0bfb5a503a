<script lang="ts">
  import { onMount } from "svelte";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type { ServerView, ToolView } from "../backend";
  import { explain, t } from "../i18n/index.svelte";
  import ToolPolicy from "../rules/ToolPolicy.svelte";
  import { scrollable } from "../widgets/scrollable";
  import { spellOut } from "../widgets/unseen";
  import type { JsonObject } from "./json";
  import { rerun } from "./rerun";
  import RunForm from "./RunForm.svelte";
  import ToolSwitch from "./ToolSwitch.svelte";

  const { server, tool }: { server: ServerView; tool: ToolView } = $props();
  let open = $state(false);
  let initial = $state.raw<JsonObject>({});

  onMount(() => {
    if (rerun.call?.server !== server.id || rerun.call.tool !== tool.name) return;
    initial = rerun.call.values;
    open = true;
    rerun.call = null;
  });
</script>

<div class={["tool", { open }]} data-tool={tool.name}>
  <div class="row head">
    <ToolSwitch server={server.id} {tool} />
    <button class="row grow name" aria-expanded={open} onclick={() => (open = !open)}>
      <ChevronRight class="chevron" />
      <code class={["cut", { dim: tool.hidden }]}>{spellOut(tool.name)}</code>
      <span class="grow cut dim">{open ? "" : tool.hidden ? explain(tool.hidden) : spellOut(tool.description)}</span>
    </button>
    {#if !tool.hidden}
      {#if tool.read_only}<span class="tag ok">{t.tools.readOnly}</span>{/if}
      <ToolPolicy {server} {tool} />
    {/if}
  </div>
  {#if open}
    <div class="stack body">
      {#if tool.description}<p class="small dim wrap bounded" {@attach scrollable}>
          {spellOut(tool.description.trim())}
        </p>{/if}
      {#if tool.hidden}<p class="small warn">{explain(tool.hidden)}</p>{:else}<RunForm
          server={server.id}
          {tool}
          {initial}
        />{/if}
    </div>
  {/if}
</div>

<style>
  .tool {
    container-type: inline-size;
  }
  .open {
    background: var(--sunk);
  }
  .head {
    gap: 4px;
    padding-right: 6px;
  }
  .name {
    padding: 8px 4px;
    outline-offset: -2px;
  }
  .body {
    padding: 0 14px 12px;
  }
  @container (max-width: 420px) {
    .tag {
      display: none;
    }
  }
</style>
