<script lang="ts">
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import type { Problem } from "../backend";
  import { explain, t } from "../i18n/index.svelte";
  import Empty from "../widgets/Empty.svelte";

  const { problem }: { problem: Problem } = $props();
</script>

<main>
  <Empty icon={CircleAlert} title={t.shell.notStarted} hint={explain(problem)}>
    <button class="button primary" onclick={() => location.reload()}>{t.common.retry}</button>
  </Empty>
</main>

<style>
  main {
    display: flex;
    flex: 1;
    overflow-y: auto;
    overflow-wrap: anywhere;
  }
</style>
