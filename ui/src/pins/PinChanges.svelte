<script lang="ts">
  import type { PinChange } from "../backend";
  import { t } from "../i18n/index.svelte";
  import Diff from "../widgets/Diff.svelte";

  const { changes }: { changes: PinChange[] } = $props();
</script>

{#each changes as { name, kind, diff }, index (index)}
  <div class="stack" role="group" aria-label={name}>
    <div class="row">
      <code class="wrap">{name}</code>
      <span class={["tag", { warn: kind !== "new" }]}>{t.pins.kinds[kind]}</span>
    </div>
    {#if diff.length > 0}
      <Diff lines={diff} />
    {:else if kind !== "removed"}
      <p class="small dim">{t.pins.unshown}</p>
    {/if}
  </div>
{/each}

<style>
  .stack {
    gap: 4px;
  }
</style>
