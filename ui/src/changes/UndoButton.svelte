<script lang="ts">
  import Redo from "@lucide/svelte/icons/redo-2";
  import Undo from "@lucide/svelte/icons/undo-2";
  import type { ChangedFile, ChangeSet } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { changes } from "./changes.svelte";

  /** With no `file`, it is for the whole set. */
  const { set, file }: { set: ChangeSet; file?: ChangedFile } = $props();
  const redoes = $derived(set.origin === "undo");
  const word = $derived(redoes ? t.changes.redo : t.changes.undo);
  const whole = $derived(redoes ? t.changes.redoAll : t.changes.undoAll);
</script>

<button
  class={["button compact", { flat: file }]}
  aria-label={file && `${word} ${file.path}`}
  onclick={() => (changes.undoing = { set, file: file?.id ?? null })}
>
  {#if redoes}<Redo />{:else}<Undo />{/if}{file ? word : whole}
</button>
