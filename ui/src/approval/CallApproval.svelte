<script lang="ts">
  import { query, type CallCard, type NewRule } from "../backend";
  import { titleOf } from "../chat/describe";
  import Fold from "../chat/Fold.svelte";
  import { formatJson, withinProject } from "../i18n/format";
  import { explain, t } from "../i18n/index.svelte";
  import ReviewButton from "../pins/ReviewButton.svelte";
  import { app } from "../state/app.svelte";
  import Arguments from "../tools/Arguments.svelte";
  import { parseArguments } from "../tools/json";
  import Diff from "../widgets/Diff.svelte";
  import { focus, submitting, verbatim } from "../widgets/forms";
  import { spellOut } from "../widgets/unseen";
  import type { Answering } from "./answering";
  import RuleChoice from "./RuleChoice.svelte";

  interface Props extends Answering {
    card: CallCard;
  }
  const { card, question, task, disabled, answer }: Props = $props();

  let mode = $state<"asking" | "editing" | "rule" | "note">("asking");
  let edited = $state("");
  let note = $state("");

  // A server chooses its titles, so the real name is shown wherever it differs.
  const letters = (text: string) => text.toLowerCase().replace(/[\s_-]/g, "");
  const titleNamesTool = $derived(letters(card.title) === letters(card.tool));

  const allow = (rule: NewRule | null) => answer(() => ({ type: "allow", arguments: null, rule }));
  const allowEdited = () => answer(() => ({ type: "allow", arguments: parseArguments(edited), rule: null }));
  const deny = (text: string) => answer(() => ({ type: "deny", note: text.trim() || null }));

  function edit() {
    task.run(async () => {
      edited = formatJson(await query("json", { type: "call_arguments", question }));
      mode = "editing";
    });
  }

  function back() {
    mode = "asking";
    task.problem = null;
  }
</script>

{#snippet cancel()}<button type="button" class="button flat" onclick={back}>{t.common.cancel}</button>{/snippet}

<div class="row">
  {#if card.server}<span class="tag">{card.server}</span>{/if}
  <h2 class="wrap">{t.approval.question(titleOf(card))}</h2>
  <code class="grow cut dim">{titleNamesTool ? "" : spellOut(card.tool)}</code>
  {#if card.read_only}
    <span class="tag ok">{t.tools.readOnly}</span>
  {:else}
    <span class="tag warn">{card.change ? t.approval.changesFiles : t.approval.mayChange}</span>
  {/if}
</div>

{#if mode === "editing"}
  <textarea
    class="field mono"
    rows={Math.min(edited.split("\n").length + 1, 12)}
    aria-label={t.approval.editLabel}
    bind:value={edited}
    oninput={() => (task.problem = null)}
    {...verbatim}
    {@attach focus}></textarea>
  <div class="row">
    <button class="button primary" onclick={allowEdited}>{t.approval.allowEdited}</button>
    {@render cancel()}
  </div>
{:else}
  {#if card.change}
    <code class="wrap">{spellOut(withinProject(card.change.path, app.folder))}</code>
    <Diff lines={card.change.diff} bounded />
    <Fold key="question {question}" label={t.approval.allArguments}><Arguments values={card.arguments} /></Fold>
  {:else}
    <Arguments values={card.arguments} />
  {/if}
  {#if card.reason.code !== "not_read_only"}
    <div class="row">
      <p class="small warn wrap grow">{explain(card.reason)}</p>
      <ReviewButton problem={card.reason} />
    </div>
  {/if}

  {#if mode === "rule"}
    <RuleChoice conditions={card.conditions} onsave={allow} {cancel} />
  {:else if mode === "note"}
    <form class="row" onsubmit={submitting(() => deny(note))}>
      <input
        class="field"
        aria-label={t.approval.note}
        placeholder={t.approval.notePlaceholder}
        bind:value={note}
        {@attach focus}
      />
      {@render cancel()}
      <button class="button">{t.approval.denyAndSend}</button>
    </form>
  {:else}
    <div class="row wrapping">
      <button class="button primary" {disabled} onclick={() => allow(null)}>{t.approval.allow}</button>
      {#if card.can_make_rule}<button class="button" onclick={() => (mode = "rule")}>{t.approval.always}</button>{/if}
      <span class="grow"></span>
      <button class="button flat" onclick={edit}>{t.approval.edit}</button>
      <button class="button flat" onclick={() => (mode = "note")}>{t.approval.denyWithNote}</button>
      <button class="button" {disabled} onclick={() => deny("")}>{t.approval.deny}</button>
    </div>
  {/if}
{/if}
