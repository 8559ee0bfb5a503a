<script lang="ts">
  import { onMount } from "svelte";
  import { query, send, type ToolReview } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import Dialog from "../widgets/Dialog.svelte";
  import Failure from "../widgets/Failure.svelte";
  import PinChanges from "./PinChanges.svelte";

  const { server, close }: { server: string; close: () => void } = $props();
  const reading = new Task();
  const accepting = new Task();
  let review = $state.raw<ToolReview | null>(null);

  const count = $derived(review?.changes.length ?? 0);
  const read = () => reading.run(async () => (review = await query("tool_review", { type: "tool_changes", server })));

  // It fails if the tools changed again meanwhile, and then the newer changes are shown.
  async function accept() {
    const accepted = await accepting.run(() => send({ type: "accept_tools", server, seal: review?.seal ?? "" }));
    if (accepted) close();
    else await read();
  }

  onMount(read);
</script>

<Dialog wide title={count > 0 ? t.pins.reviewTitle(server, count) : server} lead={t.pins.reviewLead} oncancel={close}>
  <Failure problem={reading.problem ?? accepting.problem} />
  {#if review}
    <PinChanges changes={review.changes} />
    {#if count === 0}<p class="dim">{t.pins.nothingToReview}</p>{/if}
  {/if}
  {#snippet footer()}
    <button class="button" onclick={close}>{t.common.notNow}</button>
    <span class="grow"></span>
    <button class="button primary" disabled={count === 0 || accepting.busy} onclick={accept}>{t.pins.accept}</button>
  {/snippet}
</Dialog>
