<script lang="ts">
  import type { Problem } from "../backend";
  import { explain } from "../i18n/index.svelte";
  import Callout from "./Callout.svelte";

  const { problem }: { problem: Problem | null } = $props();
</script>

{#if problem}<Callout text={explain(problem)} />{/if}
