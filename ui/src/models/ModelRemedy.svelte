<script lang="ts">
  import type { Problem } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { view } from "../state/view.svelte";

  const { problem }: { problem: Problem } = $props();
  const MENDED_IN_SETTINGS = /^(no_model|provider_|model_(name|key|not_found|unreachable|reply))/;
</script>

{#if MENDED_IN_SETTINGS.test(problem.code)}
  <button class="button" onclick={() => view.showSettings("models")}>{t.models.manage}</button>
{/if}
