<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import X from "@lucide/svelte/icons/x";
  import { t } from "../i18n/index.svelte";
  import { verbatim } from "../widgets/forms";
  import type { Pair } from "./form";

  let { pairs = $bindable(), kind }: { pairs: Pair[]; kind: "env" | "headers" } = $props();
  const words = $derived(t.editing.pairs[kind]);
  let added = $state(-1);
  let addButton: HTMLButtonElement;

  function add() {
    added = pairs.push({ name: "", value: "", secret: false }) - 1;
  }

  function remove(index: number) {
    added = -1;
    pairs.splice(index, 1);
    addButton.focus();
  }
</script>

<fieldset class="labelled" aria-label={words.title}>
  <span>{words.title}</span>
  {#each pairs as pair, index (pair)}
    <div class="row">
      <input
        class="field mono name"
        aria-label={words.name(index + 1)}
        placeholder={words.example}
        required={pair.value !== ""}
        bind:value={pair.name}
        {...verbatim}
        {@attach (element) => void (index === added && element.focus())}
      />
      <input
        class="field mono"
        type={pair.secret ? "password" : "text"}
        aria-label={words.value(index + 1)}
        bind:value={pair.value}
        {...verbatim}
      />
      <label class="row fixed small"><input type="checkbox" bind:checked={pair.secret} />{t.editing.secret}</label>
      <button
        type="button"
        class="button flat square"
        aria-label={words.remove(index + 1)}
        onclick={() => remove(index)}
      >
        <X />
      </button>
    </div>
  {/each}
  <div>
    <button bind:this={addButton} type="button" class="button flat compact" onclick={add}><Plus />{words.add}</button>
  </div>
</fieldset>

<style>
  .name {
    flex: 0 0 34%;
  }
</style>
