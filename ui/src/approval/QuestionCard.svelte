<script lang="ts">
  import ViewQuestion from "../apps/ViewQuestion.svelte";
  import { send, type Answer, type Question } from "../backend";
  import { titleOf } from "../chat/describe";
  import { dotted } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { spellOut } from "../widgets/unseen";
  import CallApproval from "./CallApproval.svelte";

  // The card never takes the focus and has no shortcut, so typing in the composer cannot answer it.
  const { question }: { question: Question } = $props();
  const ask = $derived(question.ask);
  const task = new Task();
  const gist = $derived(ask.type === "call" && t.approval.question(titleOf(ask)));

  // A card may appear under the pointer, so the second half of a double click must not answer it.
  const SETTLING_MS = 400;
  let disabled = $state(true);
  setTimeout(() => (disabled = false), SETTLING_MS);

  // The pressed button is about to go, and would leave the focus nowhere.
  async function answer(make: () => Answer) {
    if (await task.run(() => send({ type: "answer", question: question.id, answer: make() }))) view.focusRequests += 1;
  }
</script>

<section
  class="card padded stack"
  aria-label={ask.type === "server" ? t.extras.question : t.approval.label}
  data-server={ask.server}
  data-tool={"tool" in ask ? ask.tool : undefined}
>
  <span class="unseen" role="alert">{dotted(t.shell.waiting, ask.server, gist)}</span>
  {#if ask.type === "call"}
    <CallApproval card={ask} question={question.id} {task} {disabled} {answer} />
  {:else if ask.type === "server"}
    {const { server, wish } = $derived(ask)}
    {#await import("../extras/ServerQuestion.svelte") then { default: ServerQuestion }}
      <ServerQuestion {server} {wish} question={question.id} {task} {disabled} {answer} />
    {/await}
  {:else if ask.type === "view"}
    <ViewQuestion {ask} question={question.id} {task} {disabled} {answer} />
  {:else}
    <div class="row">
      {#if ask.server}<span class="tag">{ask.server}</span>{/if}
      <h2>{t.approval.secretTitle}</h2>
    </div>
    <p>{spellOut(t.approval.secretBody(ask.tool, ask.secret_names))}</p>
    <div class="row">
      <button class="button primary" {disabled} onclick={() => answer(() => ({ type: "deny", note: null }))}>
        {t.approval.withhold}
      </button>
      <button class="button" {disabled} onclick={() => answer(() => ({ type: "allow", arguments: null, rule: null }))}>
        {t.approval.sendSecret}
      </button>
    </div>
  {/if}
  <Failure problem={task.problem} />
</section>

<style>
  section {
    position: relative;
    border-color: var(--accent);
    box-shadow: 0 0 0 3px var(--tint);
  }
  section :global(.button:disabled) {
    opacity: 1;
  }
</style>
