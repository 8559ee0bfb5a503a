<script lang="ts">
  import type { Problem } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { reviewTools } from "./review";

  const { problem }: { problem: Problem } = $props();
  const CODES = ["tool_changed", "tools_changed", "tools_noticed"];
</script>

{#if CODES.includes(problem.code)}
  <button class="button" onclick={() => reviewTools(String(problem.params.server))}>{t.pins.review}</button>
{/if}
