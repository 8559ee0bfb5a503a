<script lang="ts">
  import Pencil from "@lucide/svelte/icons/pencil";
  import { query } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { report } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import CopyButton from "../widgets/CopyButton.svelte";
  import { focus, submitting } from "../widgets/forms";
  import { edits, resend } from "./branches";
  import Chip from "./Chip.svelte";
  import type { ItemOf } from "./rows";
  import Versions from "./Versions.svelte";

  const { message }: { message: ItemOf<"user"> } = $props();
  const item = $derived(message.id);
  const conversation = $derived(app.conversation ?? "");
  const edited = $derived(edits.get(item));
  const versions = $derived(app.forks.find((fork) => fork.includes(item)));
  const sendable = $derived(!app.turn && (Boolean(edited?.trim()) || message.attachments.length > 0));

  // What is shown has its secrets masked, and the model must not be sent the mask.
  const edit = () =>
    query("text", { type: "sent_text", conversation, item }).then((text) => edits.set(item, text), report);
  const image = (position: number) => query("attachment", { type: "sent_image", conversation, item, position });

  async function submit() {
    if (!sendable || edited === undefined) return;
    await resend(item, edited);
    if (!edits.has(item)) view.focusRequests += 1;
  }

  function cancel() {
    edits.delete(item);
    view.focusRequests += 1;
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Escape") cancel();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    submit();
  }
</script>

<div class="message stack">
  {#if message.attachments.length > 0}
    <ul class="row wrapping" aria-label={t.compose.attachments}>
      {#each message.attachments as { name, is_image }, position (position)}
        {#if is_image}
          {#await image(position)}
            <li class="picture"></li>
          {:then sent}
            <li class="picture">
              {#if sent.type === "image"}<img
                  src="data:{sent.media_type};base64,{sent.data}"
                  alt={name}
                  title={name}
                />{/if}
            </li>
          {:catch}
            <Chip {name} />
          {/await}
        {:else}
          <Chip {name} />
        {/if}
      {/each}
    </ul>
  {/if}
  {#if edited !== undefined}
    <form class="stack" onsubmit={submitting(submit)}>
      <textarea
        class="field"
        rows={Math.min(12, edited.split("\n", 12).length + 2)}
        aria-label={t.compose.editedText}
        bind:value={() => edited, (text) => edits.set(item, text)}
        {onkeydown}
        {@attach focus}></textarea>
      <div class="row">
        <span class="grow small dim">{t.compose.editHint}</span>
        <button type="button" class="button" onclick={cancel}>{t.common.cancel}</button>
        <button class="button primary" disabled={!sendable}>{t.compose.resend}</button>
      </div>
    </form>
  {:else}
    {#if message.text.trim()}<p class="wrap">{message.text}</p>{/if}
    <div class="row actions">
      <span class="row quiet">
        <CopyButton text={message.text} label={t.compose.copyMessage} />
        <button class="button flat square compact" aria-label={t.compose.edit} title={t.compose.edit} onclick={edit}>
          <Pencil />
        </button>
      </span>
      {#if versions}<Versions {item} {versions} />{/if}
    </div>
  {/if}
</div>

<style>
  .message {
    gap: 6px;
  }
  p {
    justify-self: end;
    max-width: 78%;
    padding: 9px 14px;
    border-radius: 14px;
    background: var(--sunk);
  }
  ul {
    align-items: end;
    justify-content: end;
    gap: 6px;
    padding: 0;
    list-style: none;
  }
  /* A fixed height, so that nothing moves when the image arrives. */
  .picture {
    height: 140px;
  }
  img {
    max-width: 320px;
    height: 100%;
    border: 1px solid var(--line);
    border-radius: 10px;
    object-fit: scale-down;
  }
  .actions {
    justify-content: end;
    gap: 2px;
    margin: -4px 0 -12px;
  }
  .quiet {
    gap: 2px;
  }
  .message:not(:hover, :focus-within) .quiet :global(svg) {
    opacity: 0;
  }
</style>
