<script lang="ts">
  import Search from "@lucide/svelte/icons/search";
  import { tick } from "svelte";
  import { query, type SearchHit } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { verbatim } from "../widgets/forms";
  import { modal } from "../widgets/modal";
  import { hitChoice, localChoices, type Choice } from "./choices";

  const id = $props.id();
  const searching = new Task();
  let text = $state("");
  let found = $state.raw<{ text: string; hits: SearchHit[] }>({ text: "", hits: [] });
  let position = $state(0);
  let searched: Promise<unknown> | undefined;

  const typed = $derived(text.trim());
  const local = $derived(localChoices(typed));
  const choices = $derived([...local, ...(typed ? found.hits.map(hitChoice) : [])]);
  const groups = $derived([...new Set(choices.map(({ group }) => group))]);
  const selected = $derived(choices[Math.min(position, choices.length - 1)]);
  const optionId = (choice: Choice) => `${id}-${choices.indexOf(choice)}`;

  $effect(() => {
    if (selected) document.getElementById(optionId(selected))?.scrollIntoView({ block: "nearest" });
  });

  // One search runs at a time, and the next is for whatever has been typed by then.
  function oninput() {
    position = 0;
    if (searching.busy) return;
    searched = searching.run(async () => {
      await tick();
      while (found.text !== typed) {
        const text = typed;
        found = { text, hits: await query("found", { type: "search_history", text }) };
      }
    });
  }

  async function choose(choice: Choice | undefined) {
    if (!choice) return;
    view.searching = false;
    // Closing gives the focus back, and the choice may want to move it on.
    await tick();
    choice.run();
  }

  async function onkeydown(event: KeyboardEvent) {
    if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") {
      view.searching = false;
    } else if (event.key === "Enter") {
      if (position >= local.length) await searched;
      if (view.searching) choose(selected);
    } else if (selected) {
      position = (choices.indexOf(selected) + (event.key === "ArrowDown" ? 1 : -1) + choices.length) % choices.length;
    }
  }
</script>

<dialog
  data-palette
  aria-label={t.history.palette.name}
  oncancel={() => (view.searching = false)}
  onclick={({ target, currentTarget }) => target === currentTarget && (view.searching = false)}
  {@attach modal}
>
  <div class="row head">
    <Search class="dim" />
    <input
      class="grow"
      role="combobox"
      aria-label={t.history.palette.name}
      aria-expanded={choices.length > 0}
      aria-controls={id}
      aria-activedescendant={selected && optionId(selected)}
      placeholder={t.history.palette.placeholder}
      maxlength="200"
      bind:value={text}
      {oninput}
      {onkeydown}
      {...verbatim}
    />
  </div>
  <div {id} class="choices" role="listbox" aria-label={t.history.palette.name} hidden={choices.length === 0}>
    {#each groups as group (group)}
      <div role="group" aria-label={t.history.palette[group]}>
        <div class="caption" aria-hidden="true">{t.history.palette[group]}</div>
        {#each choices.filter((choice) => choice.group === group) as choice (choice.key)}
          <button
            id={optionId(choice)}
            class={["item", { current: choice === selected }]}
            role="option"
            tabindex="-1"
            aria-selected={choice === selected}
            onclick={() => choose(choice)}
          >
            <span class="lines grow">
              <span class="cut">
                {#each choice.label as part, index (index)}{#if part.matched}<mark>
                      {part.text}
                    </mark>{:else}{part.text}{/if}{/each}
              </span>
              {#if choice.source}<span class="small dim cut">{choice.source}</span>{/if}
            </span>
            {#if choice.aside}<span class="aside small dim cut">{choice.aside}</span>{/if}
          </button>
        {/each}
      </div>
    {/each}
  </div>
  {#if searching.problem}
    <div class="note"><Failure problem={searching.problem} /></div>
  {:else if choices.length === 0}
    <p class="note dim" role="status">{searching.busy ? t.common.loading : t.history.palette.nothing}</p>
  {/if}
</dialog>

<style>
  dialog {
    width: 620px;
    max-width: calc(100vw - 40px);
    margin: 12vh auto auto;
    padding: 0;
    overflow: hidden;
    border: 1px solid light-dark(transparent, var(--line));
    border-radius: 14px;
    background: var(--raised);
    color: inherit;
    box-shadow: 0 20px 60px #0005;
  }
  dialog::backdrop {
    background: #0b101466;
  }
  .head {
    padding: 0 16px;
    border-bottom: 1px solid var(--line);
  }
  input {
    height: 48px;
    border: 0;
    outline: none;
    background: none;
    font-size: 15px;
  }
  .choices {
    max-height: min(440px, 64vh);
    padding: 0 7px 7px;
    overflow-y: auto;
    scroll-padding: 32px 0 7px;
  }
  .caption {
    padding-top: 10px;
  }
  .lines {
    display: grid;
  }
  .aside {
    max-width: 45%;
  }
  mark {
    background: none;
    color: var(--accent);
    font-weight: 600;
  }
  .note {
    padding: 16px;
  }
</style>
