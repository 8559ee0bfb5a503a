<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import CopyButton from "../widgets/CopyButton.svelte";
  import { highlight, type Coloured } from "./highlight";
  import { toPieces } from "./pieces";

  const { text, language }: { text: string; language: string } = $props();
  /** Code past about 32 KB stays plain. */
  const COLOURED_PIECES = 16;
  /** Between colourings of code that is still arriving. */
  const PAUSE_MS = 120;

  const pieces = $derived(toPieces(text));
  const name = $derived(/^[\w+#-]*/.exec(language)?.[0].toLowerCase() ?? "");
  let coloured = $state.raw<Coloured[]>([]);
  let pausing = $state(false);
  let tooSlow = false;
  let askedName = "";

  const isCurrent = (piece: string, index: number) => coloured[index]?.text === piece;

  async function colour(wanted: string[]) {
    pausing = true;
    askedName = name;
    const fresh = await highlight({ language: name, pieces: wanted });
    tooSlow = fresh === null;
    // A piece that has not changed keeps its identity, so that it is not drawn again.
    coloured = fresh?.map((one, index) => (isCurrent(one.text, index) ? (coloured[index] ?? one) : one)) ?? [];
    setTimeout(() => (pausing = false), PAUSE_MS);
  }

  $effect(() => {
    if (pausing || tooSlow || !name || !text) return;
    if (name !== askedName) coloured = [];
    const wanted = pieces.slice(0, COLOURED_PIECES);
    if (!wanted.every(isCurrent)) colour(wanted);
  });
</script>

{#snippet draw(piece: string, known: Coloured | undefined)}
  {#if known && piece.startsWith(known.text)}
    {#each known.spans as [kind, words], index (index)}<span class={kind}>{words}</span>{/each}{piece.slice(
      known.text.length,
    )}
  {:else}{piece}{/if}
{/snippet}

<figure>
  <figcaption class="row">
    <span class="grow cut">{language}</span><CopyButton {text} label={t.chat.copyCode} />
  </figcaption>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (long lines are scrolled with the keys) -->
  <pre tabindex="0">{#each pieces as piece, index (index)}<span>{@render draw(piece, coloured[index])}</span
      >{/each}</pre>
</figure>
