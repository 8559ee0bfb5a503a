<!-- Moves between the branches that begin at one message. -->
<script lang="ts">
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { showVersion } from "./branches.svelte";

  const { item, versions }: { item: number; versions: number[] } = $props();
  const position = $derived(versions.indexOf(item));
</script>

{#snippet arrow(step: number, label: string, Icon: typeof ChevronLeft)}
  {const other = $derived(versions[position + step])}
  <button
    class="button flat square compact"
    data-step={step}
    aria-label={label}
    title={label}
    disabled={other === undefined || app.turn !== undefined}
    onclick={() => other !== undefined && showVersion(other, step)}
  >
    <Icon />
  </button>
{/snippet}

<div
  class="row small dim"
  role="group"
  data-version={item}
  aria-label={t.compose.version(position + 1, versions.length)}
>
  {@render arrow(-1, t.compose.previousVersion, ChevronLeft)}
  {position + 1} / {versions.length}
  {@render arrow(1, t.compose.nextVersion, ChevronRight)}
</div>

<style>
  div {
    gap: 2px;
    font-variant-numeric: tabular-nums;
  }
</style>
