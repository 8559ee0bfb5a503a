<script lang="ts">
  import type { ToolView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { act } from "../state/notices.svelte";

  const { server, tool }: { server: string; tool: ToolView } = $props();

  async function onchange({ currentTarget: box }: { currentTarget: HTMLInputElement }) {
    if (!(await act({ type: "switch_tool", server, tool: tool.name, on: box.checked }))) box.checked = !tool.hidden;
  }
</script>

<input
  type="checkbox"
  aria-label={t.editing.offerTool(tool.name)}
  checked={!tool.hidden}
  disabled={tool.hidden !== null && tool.hidden.code !== "tool_switched_off"}
  {onchange}
/>

<style>
  input {
    margin-left: 12px;
  }
</style>
