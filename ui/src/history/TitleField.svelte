<script lang="ts">
  import type { ConversationSummary } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { act } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import { history } from "./actions.svelte";

  const { summary }: { summary: ConversationSummary } = $props();
  let field: HTMLInputElement;

  function begin(input: HTMLInputElement) {
    input.focus();
    input.select();
  }

  function finish(keep: boolean) {
    // Removing the field blurs it, which must not finish a second time.
    if (history.renaming !== summary.id) return;
    const title = field.value.trim();
    if (keep && title && title !== summary.title) act({ type: "rename_conversation", conversation: summary.id, title });
    history.renaming = null;
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    finish(event.key === "Enter");
    view.focusRequests += 1;
  }
</script>

<input
  bind:this={field}
  class="field"
  aria-label={t.history.title}
  defaultValue={summary.title}
  maxlength="200"
  onblur={() => finish(true)}
  {onkeydown}
  {@attach begin}
/>

<style>
  input {
    height: 33px;
    padding-inline: 8px;
  }
</style>
