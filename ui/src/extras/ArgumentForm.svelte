<script lang="ts">
  import type { Snippet } from "svelte";
  import { t } from "../i18n/index.svelte";
  import { submitting, verbatim } from "../widgets/forms";
  import { complete, type Entry, type Values } from "./library";

  interface Props {
    entry: Entry;
    /** For a button that submits it from outside. */
    id?: string;
    onsubmit: (values: Values) => void;
    children?: Snippet;
  }
  const own = $props.id();
  const { entry, id = own, onsubmit, children }: Props = $props();

  const TYPING_PAUSE_MS = 120;
  const MOST_SUGGESTIONS = 8;

  const typed = $state<string[]>([]);
  let current = $state<number>();
  let suggested = $state.raw<{ index: number; values: string[] }>();
  let checked = $state(false);

  const values = $derived(
    Object.fromEntries(entry.arguments.flatMap(({ name }, index) => (typed[index] ? [[name, typed[index]]] : []))),
  );
  const missing = $derived(entry.arguments.map(({ required }, index) => required && !typed[index]?.trim()));
  const focusField = (index: number) => document.getElementById(`${id}-${index}`)?.focus();

  $effect(() => {
    const [index, asked] = [current, values];
    const name = entry.arguments[index ?? -1]?.name;
    if (index === undefined || name === undefined) return;
    let stale = false;
    const timer = setTimeout(async () => {
      // The form works without suggestions, and submitting it tells what is wrong with the server.
      const found = await complete(entry, name, asked).catch(() => []);
      if (!stale) suggested = { index, values: [...new Set(found)].slice(0, MOST_SUGGESTIONS) };
    }, TYPING_PAUSE_MS);
    return () => {
      stale = true;
      clearTimeout(timer);
    };
  });

  function choose(index: number, value: string) {
    typed[index] = value;
    focusField(Math.min(index + 1, entry.arguments.length - 1));
  }

  function submit() {
    checked = true;
    if (missing.includes(true)) focusField(missing.indexOf(true));
    else onsubmit(values);
  }
</script>

<form {id} class="stack" aria-label={entry.title} onsubmit={submitting(submit)}>
  {#each entry.arguments as { name, description, required }, index (name)}
    {const invalid = $derived(checked && missing[index])}
    {const offered = $derived(suggested?.index === index ? suggested.values.filter((one) => one !== typed[index]) : [])}
    <div class="labelled">
      <label for="{id}-{index}">{name}</label>
      <input
        id="{id}-{index}"
        class="field"
        placeholder={required ? "" : t.common.optional}
        aria-required={required}
        aria-invalid={invalid}
        aria-describedby="{id}-{index}-note"
        bind:value={typed[index]}
        onfocus={() => (current = index)}
        {...verbatim}
      />
      <div class="row wrapping under">
        {#if offered.length > 0}
          <div class="row wrapping" role="group" aria-label={t.extras.suggestions}>
            {#each offered as value (value)}
              <button type="button" class="button compact" onclick={() => choose(index, value)}>
                <span class="cut">{value}</span>
              </button>
            {/each}
          </div>
        {/if}
        <p id="{id}-{index}-note" class="small {invalid ? 'bad' : 'dim'}">
          {invalid ? t.extras.faults.required : description}
        </p>
      </div>
    </div>
  {/each}
  {@render children?.()}
</form>

<style>
  /* Its height is kept, so that suggestions do not move the button from under the pointer. */
  .under {
    min-height: 24px;
  }
  .under,
  .under > div {
    gap: 4px 6px;
  }
  .compact {
    max-width: 240px;
  }
</style>
