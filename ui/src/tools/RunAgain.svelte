<script lang="ts">
  import RotateCw from "@lucide/svelte/icons/rotate-cw";
  import type { CallView, JsonValue } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";
  import { isObject } from "./json";
  import { rerun } from "./rerun";

  const { call, values }: { call: CallView; values: JsonValue } = $props();
  const server = $derived(app.project.servers.find(({ id }) => id === call.server));

  // It only fills the form. Running passes no gate, so it takes a look and a click of its own.
  function open(server: string) {
    rerun.call = { server, tool: call.tool, values: isObject(values) ? values : {} };
    view.showServers(server, call.tool);
  }
</script>

{#if server}
  <div><button class="button compact" onclick={() => open(server.id)}><RotateCw />{t.editing.runAgain}</button></div>
{/if}
