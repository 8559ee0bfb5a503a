<script lang="ts">
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import Square from "@lucide/svelte/icons/square";
  import { send } from "../backend";
  import { dotted, formatUsage } from "../i18n/format";
  import { explain, t } from "../i18n/index.svelte";
  import ModelPicker from "../models/ModelPicker.svelte";
  import ModelRemedy from "../models/ModelRemedy.svelte";
  import { app, changeSettings } from "../state/app.svelte";
  import { act, Task } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import Callout from "../widgets/Callout.svelte";
  import { submitting } from "../widgets/forms";
  import Menu from "../widgets/Menu.svelte";
  import MenuItem from "../widgets/MenuItem.svelte";
  import { unsent } from "./unsent.svelte";

  const sending = new Task();
  let field: HTMLTextAreaElement;
  let warmedFolder: string | null | undefined;

  const blank = $derived(unsent.text.trim() === "");
  const mode = $derived(app.settings.approval_mode);
  const problem = $derived(sending.problem ?? (app.models.current === null ? null : app.models.problem));

  // A failure to send is out of date once the chat or the model is another.
  $effect(() => {
    void [app.conversation, app.models];
    sending.problem = null;
  });
  $effect(() => {
    void view.focusRequests;
    field.focus();
  });

  function warmUp() {
    if (warmedFolder === app.folder) return;
    warmedFolder = app.folder;
    act({ type: "warm_up" });
  }

  async function submit() {
    if (blank || sending.busy) return;
    const text = unsent.text;
    unsent.text = "";
    if (text.trim() === "/mcp") {
      view.showServers();
      return;
    }
    field.focus();
    const sent = await sending.run(() => send({ type: "send_message", conversation: app.conversation, text }));
    if (!sent) unsent.text = [text, unsent.text].filter(Boolean).join("\n");
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    submit();
  }
</script>

{#if problem}
  <Callout tone={sending.problem ? "bad" : "warn"} text={explain(problem)}><ModelRemedy {problem} /></Callout>
{/if}
<form onsubmit={submitting(submit)}>
  <div class="sizer" data-text={unsent.text.slice(0, 4000)}>
    <textarea
      bind:this={field}
      bind:value={unsent.text}
      rows="1"
      aria-label={t.chat.message}
      placeholder={app.turn ? t.chat.placeholderRunning : t.chat.placeholder}
      oninput={warmUp}
      {onkeydown}></textarea>
  </div>
  <div class="row controls">
    <ModelPicker />
    <Menu label={t.chat.mode}>
      {#snippet trigger()}{t.chat.modes[mode]}<ChevronDown />{/snippet}
      {#each ["manual", "auto"] as const as choice (choice)}
        <MenuItem
          label={t.chat.modes[choice]}
          hint={t.chat.modeHints[choice]}
          checked={choice === mode}
          onclick={() => changeSettings({ approval_mode: choice })}
        />
      {/each}
    </Menu>
    <span class="meter grow cut small dim">
      {#if app.turn}{dotted(
          t.chat.step(Math.max(app.turn.step, 1), app.turn.max_steps),
          formatUsage(app.turn.usage),
        )}{/if}
    </span>
    {#if !app.turn || !blank}
      <button class="button primary square" aria-label={t.chat.send} title={t.chat.send} disabled={blank}>
        <ArrowUp />
      </button>
    {/if}
    {#if app.turn}
      {const { conversation } = $derived(app.turn)}
      <button type="button" class="button stop" onclick={() => act({ type: "stop", conversation })}>
        <Square fill="currentColor" />{t.chat.stop}
      </button>
    {/if}
  </div>
</form>

<style>
  form {
    padding: 0 8px 8px 6px;
    border: 1px solid var(--line);
    border-radius: 14px;
    box-shadow: 0 1px 6px #0000000d;
  }
  form:has(textarea:focus) {
    border-color: color-mix(in srgb, var(--accent) 45%, var(--line));
  }
  /* An unseen copy of the text gives the field its height, with no measuring at each key. */
  .sizer {
    position: relative;
    max-height: 35vh;
    overflow: hidden;
  }
  .sizer::after,
  textarea {
    padding: 12px 8px 10px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .sizer::after {
    content: attr(data-text) " ";
    display: block;
    visibility: hidden;
  }
  textarea {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    border: 0;
    outline: none;
    background: none;
    resize: none;
  }
  .controls {
    gap: 4px;
  }
  .controls > :global(.flat) {
    gap: 4px;
    padding-inline: 7px;
  }
  .meter {
    padding-right: 6px;
    text-align: end;
  }
  .stop :global(svg) {
    width: 11px;
  }
</style>
