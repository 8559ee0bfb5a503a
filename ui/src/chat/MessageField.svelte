<!-- The composer's text, with the list that `@` and `/` open. -->
<script lang="ts">
  import { tick, untrack } from "svelte";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { act, report } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import { spellOut } from "../widgets/unseen";
  import { attachPasted } from "./files";
  import { mentionAt } from "./mention";
  import type { Suggestion } from "./sources";
  import { Suggester } from "./suggester.svelte";
  import { unsent } from "./unsent.svelte";

  const { submit }: { submit: () => unknown } = $props();
  const id = $props.id();
  const suggester = new Suggester();
  let field: HTMLTextAreaElement;
  let warmedFolder: string | null | undefined;

  const open = $derived(suggester.suggestions.length > 0);

  $effect(() => {
    void view.focusRequests;
    field.focus();
  });
  $effect(() => {
    void unsent.here;
    untrack(() => suggester.follow(null));
  });

  const look = () => suggester.follow(mentionAt(field.value, field.selectionEnd));

  function oninput() {
    look();
    if (warmedFolder === app.folder) return;
    warmedFolder = app.folder;
    act({ type: "warm_up" });
  }

  async function choose({ insert = "", choose }: Suggestion) {
    const { mention } = suggester;
    if (!mention) return;
    const here = unsent.here;
    const before = here.text.slice(0, mention.start) + insert;
    here.text = before + here.text.slice(mention.start + 1 + mention.typed.length);
    suggester.follow(null);
    await tick();
    field.setSelectionRange(before.length, before.length);
    await choose(here);
  }

  async function enter() {
    const { mention } = suggester;
    const chosen = suggester.listening ? await suggester.chosen() : undefined;
    if (suggester.mention !== mention) return;
    if (chosen) return choose(chosen);
    suggester.follow(null);
    submit();
  }

  function onkeydown(event: KeyboardEvent) {
    const { key, shiftKey, isComposing } = event;
    if (isComposing || shiftKey) return;
    if (key === "Enter") enter().catch(report);
    else if (!open) return;
    else if (key === "Tab")
      suggester
        .chosen()
        .then((chosen) => chosen && choose(chosen))
        .catch(report);
    else if (key === "ArrowDown" || key === "ArrowUp") suggester.move(key === "ArrowDown" ? 1 : -1);
    else if (key === "Escape") suggester.dismiss();
    else return;
    event.preventDefault();
  }
</script>

{#if open}
  <!-- The focus stays in the text, and the keys work there. -->
  <div
    {id}
    class="list"
    role="listbox"
    tabindex="-1"
    aria-label={t.compose.suggestions}
    onmousedown={(event) => event.preventDefault()}
  >
    {#each suggester.suggestions as suggestion, index (index)}
      {const current = $derived(index === suggester.active)}
      <button
        type="button"
        id="{id}-{index}"
        class={["item", { current }]}
        role="option"
        tabindex="-1"
        aria-selected={current}
        onclick={() => choose(suggestion).catch(report)}
        {@attach (option) => void (current && option.scrollIntoView({ block: "nearest" }))}
      >
        <bdi class="cut">{spellOut(suggestion.label)}</bdi>
        <bdi class="grow cut small dim">{suggestion.hint}</bdi>
      </button>
    {/each}
  </div>
{/if}
<div class="sizer" data-text={unsent.here.text.slice(0, 4000)}>
  <textarea
    bind:this={field}
    bind:value={unsent.here.text}
    rows="1"
    aria-label={t.chat.message}
    aria-autocomplete="list"
    aria-controls={open ? id : undefined}
    aria-activedescendant={open ? `${id}-${suggester.active}` : undefined}
    placeholder={app.turn ? t.chat.placeholderRunning : t.compose.placeholder}
    {oninput}
    {onkeydown}
    onkeyup={() => suggester.mention && look()}
    onclick={() => suggester.mention && look()}
    onblur={() => suggester.follow(null)}
    onpaste={(event) => attachPasted(event, unsent.here)}></textarea>
</div>

<style>
  .list {
    position: absolute;
    inset: auto 0 calc(100% + 6px);
    z-index: 1;
    max-height: min(280px, 40vh);
    padding: 5px;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--raised);
    box-shadow: 0 8px 28px #0003;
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
</style>
