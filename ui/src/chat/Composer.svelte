<script lang="ts">
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import Plus from "@lucide/svelte/icons/plus";
  import Square from "@lucide/svelte/icons/square";
  import { query } from "../backend";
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
  import Chip from "./Chip.svelte";
  import ContextMeter from "./ContextMeter.svelte";
  import { attachFiles } from "./files";
  import MessageField from "./MessageField.svelte";
  import { unsent, unsentAt } from "./unsent.svelte";

  const sending = new Task();
  let picker: HTMLInputElement;
  let waitForServers = $state(false);

  const blank = $derived(unsent.here.text.trim() === "" && unsent.here.attachments.length === 0);
  const mode = $derived(app.settings.approval_mode);
  const problem = $derived(sending.problem ?? (app.models.current === null ? null : app.models.problem));
  const starting = $derived(
    app.project.servers.filter(({ status, tool_count }) => status === "connecting" && tool_count === 0),
  );

  // Where the launch ends, for a profiler's timeline and for the benchmark.
  $effect(() => void requestAnimationFrame(() => performance.mark("composer")));

  // A failure to send is out of date once the chat or the model is another.
  $effect(() => {
    void [app.conversation, app.models];
    sending.problem = null;
  });

  async function deliver() {
    const { conversation, folder: project } = app;
    const here = unsent.here;
    await here.ready;
    if (blank || here !== unsent.here) return;
    const message = here.take();
    try {
      const id = await query("text", { type: "submit", conversation, ...message, wait_for_servers: waitForServers });
      waitForServers = false;
      // What was typed while a new chat was being made belongs to that chat.
      if (conversation === null) unsentAt({ project, conversation: id }).restore(here.take(), "");
    } catch (error) {
      here.restore(message);
      throw error;
    }
  }

  function submit() {
    view.focusRequests += 1;
    sending.run(deliver);
  }

  function remove(position: number) {
    unsent.here.attachments = unsent.here.attachments.toSpliced(position, 1);
    view.focusRequests += 1;
  }

  function picked() {
    attachFiles([...(picker.files ?? [])], unsent.here);
    picker.value = "";
    view.focusRequests += 1;
  }
</script>

{#if problem}
  <Callout tone={sending.problem ? "bad" : "warn"} text={explain(problem)}><ModelRemedy {problem} /></Callout>
{/if}
{#if starting.length > 0 && !app.turn && !blank}
  <Callout tone="plain" text={t.compose.stillStarting(starting.map(({ name }) => name))}>
    <label class="row fixed wait">
      <input type="checkbox" bind:checked={waitForServers} />{t.compose.waitForServers}
    </label>
  </Callout>
{/if}
<form onsubmit={submitting(submit)}>
  {#if unsent.here.attachments.length > 0}
    <ul class="row wrapping" aria-label={t.compose.attachments}>
      {#each unsent.here.attachments as one, position (position)}
        {const picture = $derived(one.type === "image" ? `data:${one.media_type};base64,${one.data}` : undefined)}
        <Chip name={one.name} {picture} remove={() => remove(position)} />
      {/each}
    </ul>
  {/if}
  <MessageField {submit} />
  <div class="row controls">
    <input bind:this={picker} type="file" multiple hidden onchange={picked} />
    <button
      type="button"
      class="button square"
      aria-label={t.compose.attach}
      title={t.compose.attach}
      onclick={() => picker.click()}
    >
      <Plus />
    </button>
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
    <ContextMeter />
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
    position: relative;
    padding: 0 8px 8px 6px;
    border: 1px solid var(--line);
    border-radius: 14px;
    box-shadow: 0 1px 6px #0000000d;
  }
  form:has(:global(textarea:focus)) {
    border-color: color-mix(in srgb, var(--accent) 45%, var(--line));
  }
  ul {
    gap: 6px;
    max-height: 122px;
    padding: 8px 0 0 2px;
    overflow-y: auto;
  }
  .wait {
    padding-right: 4px;
    color: var(--text);
  }
  .controls {
    padding-left: 2px;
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
