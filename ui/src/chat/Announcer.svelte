<!-- Tells a screen reader each new message of the model, once it is whole. -->
<script lang="ts">
  import { app } from "../state/app.svelte";
  import type { ItemOf } from "./rows";

  /** Nobody wants a long answer read out unasked. All of it is in the list. */
  const MOST_CHARACTERS = 1500;

  const lastAnswer = () => app.page.items.findLast((item): item is ItemOf<"assistant"> => item.type === "assistant");
  const atOpening = lastAnswer()?.id;
  const answer = $derived(lastAnswer());
  const text = $derived(answer && answer.id !== atOpening ? answer.text.slice(0, MOST_CHARACTERS) : "");
</script>

<div class="unseen" aria-live="polite" aria-atomic="true">{text.replace(/[*`|]|^#+|-{3,}/gm, "")}</div>
