<script lang="ts">
  import type { FileProblem } from "../backend";
  import { explain, t } from "../i18n/index.svelte";
  import Callout from "../widgets/Callout.svelte";
  import { spellOut } from "../widgets/unseen";
  import { placeOf, showInEditor } from "./status";

  const { problems }: { problems: FileProblem[] } = $props();
</script>

{#if problems.length > 0}
  <div class="stack">
    {#each problems as found, index (index)}
      {const text = $derived(explain(found.problem))}
      <Callout
        tone={found.severity === "error" ? "bad" : "plain"}
        {text}
        place={text.includes(spellOut(found.file)) ? undefined : placeOf(found)}
      >
        <button class="button" onclick={() => showInEditor(found.file, found.line)}>{t.editing.openInEditor}</button>
      </Callout>
    {/each}
  </div>
{/if}

<style>
  div {
    flex: none;
    max-height: 30vh;
    padding: 10px;
    overflow-y: auto;
    border-bottom: 1px solid var(--line);
  }
</style>
