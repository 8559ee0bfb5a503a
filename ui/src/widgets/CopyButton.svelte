<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Copy from "@lucide/svelte/icons/copy";
  import { t } from "../i18n/index.svelte";
  import { report } from "../state/notices.svelte";

  const { text, label }: { text: string; label?: string } = $props();
  let copied = $state(false);

  const name = $derived(copied ? t.common.copied : (label ?? t.common.copy));
  const copy = () => navigator.clipboard.writeText(text).then(() => (copied = true), report);
  const reset = () => (copied = false);
</script>

<button
  type="button"
  class="button flat square compact"
  aria-label={name}
  title={name}
  onclick={copy}
  onblur={reset}
  onpointerleave={reset}
>
  {#if copied}<Check color="var(--ok)" />{:else}<Copy />{/if}
</button>
