<script lang="ts">
  import { untrack } from "svelte";
  import { send, type ProjectInfo, type TrustPrompt } from "../backend";
  import { fileName } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import PinSwitches from "../pins/PinSwitches.svelte";
  import { Task } from "../state/notices.svelte";
  import Dialog from "../widgets/Dialog.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { spellOut } from "../widgets/unseen";
  import { answerOf, cardsOf, keyOf, startingTicks, ticksOf, type TrustButton } from "./choices";
  import ServerFacts from "./ServerFacts.svelte";
  import TrustCard from "./TrustCard.svelte";

  const { prompt, project }: { prompt: TrustPrompt; project: ProjectInfo } = $props();

  const touched = $state(untrack(() => startingTicks(prompt)));
  const task = new Task();
  const count = $derived(prompt.servers.length);
  const nothingChosen = $derived(
    cardsOf(prompt)
      .map((card) => ticksOf(touched, card))
      .every(({ run, denied }) => !run && !denied),
  );

  function answer(button: TrustButton) {
    task.run(() => send({ type: "answer_trust", folder: project.folder, answer: answerOf(prompt, touched, button) }));
  }
</script>

<Dialog
  wide
  title={count > 0
    ? t.trust.title(spellOut(project.name), count, prompt.instructions !== null)
    : t.trust.titleInstructions(spellOut(project.name))}
  lead={count > 0 ? t.trust.lead : t.trust.leadInstructions}
>
  {#each prompt.servers as card (keyOf(card))}
    <TrustCard
      server={card.id}
      name={card.name}
      ticks={ticksOf(touched, card)}
      onchange={(ticks) => (touched[keyOf(card)] = ticks)}
    >
      {#snippet tags()}
        <span class="tag">{card.transport}</span>
        <span class={["tag", { warn: card.changed }]}>{card.changed ? t.trust.changed : t.trust.new}</span>
      {/snippet}
      <ServerFacts {card} />
      <PinSwitches
        pins={card.pins}
        options={ticksOf(touched, card).options ?? card.pins.options}
        onchange={(options) => (touched[keyOf(card)] = { ...ticksOf(touched, card), options })}
      />
    </TrustCard>
  {/each}
  {#if prompt.instructions}
    {const card = $derived(prompt.instructions)}
    <TrustCard
      name={fileName(card.file)}
      ticks={ticksOf(touched, card)}
      onchange={(ticks) => (touched[keyOf(card)] = ticks)}
    >
      {#snippet tags()}<span class="tag">{t.trust.instructions}</span>{/snippet}
      <pre class="well">{card.text}</pre>
    </TrustCard>
  {/if}
  <Failure problem={task.problem} />
  {#snippet footer()}
    <button class="button" onclick={() => answer("not_now")}>{t.common.notNow}</button>
    <span class="hint grow small dim">{nothingChosen ? t.trust.noneTicked : ""}</span>
    <button class="button" disabled={nothingChosen} onclick={() => answer("once")}>{t.trust.once}</button>
    <button class="button primary" disabled={nothingChosen} onclick={() => answer("always")}>{t.trust.always}</button>
  {/snippet}
</Dialog>

<style>
  .hint {
    text-align: end;
  }
</style>
