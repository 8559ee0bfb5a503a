<script lang="ts">
  import CircleDotDashed from "@lucide/svelte/icons/circle-dot-dashed";
  import Hand from "@lucide/svelte/icons/hand";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";

  const { conversations }: { conversations: string[] } = $props();
</script>

{#if app.questions.some(({ conversation }) => conversations.includes(conversation))}
  <span class="row" role="img" aria-label={t.shell.waiting} title={t.shell.waiting}><Hand class="warn" /></span>
{:else if conversations.some((id) => id in app.turns)}
  <span class="row" role="img" aria-label={t.shell.running} title={t.shell.running}>
    <CircleDotDashed color="var(--accent)" />
  </span>
{/if}
