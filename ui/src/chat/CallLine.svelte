<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import { formatDuration } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { spellOut } from "../widgets/unseen";
  import { titleOf } from "./describe";
  import { toggle, unfolded } from "./folds";
  import OutcomeIcon from "./OutcomeIcon.svelte";
  import type { Call } from "./rows";

  interface Props {
    key: string;
    call: Call;
    summary: string;
    duration: number | null;
  }
  const { key, call, summary, duration }: Props = $props();
  const running = $derived(call.outcome === "open" && app.turn?.running.some(({ item }) => item === call.id));
  // A path in the project is cut short just where it starts to say something, so the folder is left out.
  const brief = $derived(
    app.folder === null ? summary : summary.replaceAll(`${app.folder}/`, "").replaceAll(`${app.folder}\\`, ""),
  );
</script>

<button class="row" data-fold aria-expanded={unfolded.has(key)} onclick={() => toggle(key)}>
  <OutcomeIcon outcome={call.outcome} {running} />
  {#if call.server}<span class="tag">{call.server}</span>{/if}
  <b class="cut">{titleOf(call)}</b>
  <span class="grow cut dim">{spellOut(brief)}</span>
  <span class="fixed small dim">
    {#if running}{t.shell.running}{:else if call.outcome !== "ok"}{t.chat.outcomes[
        call.outcome
      ]}{:else if duration !== null}{formatDuration(duration)}{/if}
  </span>
  <ChevronRight class="chevron" />
</button>

<style>
  button {
    width: 100%;
    padding: 8px 8px 8px 12px;
    outline-offset: -2px;
  }
  button:hover {
    background: var(--hover);
  }
  button > :global(.chevron) {
    margin-left: -5px;
  }
</style>
