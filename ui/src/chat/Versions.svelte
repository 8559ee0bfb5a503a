<!-- Moves between the branches that begin at one message. -->
<script lang="ts">
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { act } from "../state/notices.svelte";
  import { move } from "./branches";

  const { item, versions }: { item: number; versions: number[] } = $props();
  const position = $derived(versions.indexOf(item));

  function go(to: number, step: number) {
    Object.assign(move, { to, step });
    if (app.conversation !== null) act({ type: "go_to_conversation", conversation: app.conversation, item: to });
  }

  function takeFocus(group: HTMLElement) {
    if (move.to !== item) return;
    const arrows = group.querySelectorAll<HTMLElement>("button:enabled");
    const arrow = arrows[move.step < 0 ? 0 : arrows.length - 1];
    // A row is hidden, and so refuses the focus, until the list has measured it.
    const attempt = () => {
      arrow?.focus({ preventScroll: true });
      if (arrow?.isConnected && document.activeElement === document.body) requestAnimationFrame(attempt);
      else if (move.to === item) move.to = null;
    };
    requestAnimationFrame(attempt);
  }
</script>

{#snippet arrow(step: number, label: string, Icon: typeof ChevronLeft)}
  {const other = $derived(versions[position + step])}
  <button
    class="button flat square compact"
    aria-label={label}
    title={label}
    disabled={other === undefined || app.turn !== undefined}
    onclick={() => other !== undefined && go(other, step)}
  >
    <Icon />
  </button>
{/snippet}

<div
  class="row small dim"
  role="group"
  {@attach takeFocus}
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
