<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import { tick, untrack } from "svelte";
  import { Virtualizer, type VirtualizerHandle } from "virtua/svelte";
  import QuestionCard from "../approval/QuestionCard.svelte";
  import { showFoundItem } from "../history/found.svelte";
  import { explain, t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { Task } from "../state/notices.svelte";
  import Failure from "../widgets/Failure.svelte";
  import Announcer from "./Announcer.svelte";
  import { loadEarlier } from "./earlier";
  import { unfolded } from "./folds";
  import { Follower } from "./follower.svelte";
  import MessageRow from "./MessageRow.svelte";
  import { toRows } from "./rows";

  /** How near the top, in pixels, the page before is fetched. */
  const NEAR_TOP = 600;

  const follower = new Follower();
  const paging = new Task();
  let scroller = $state<HTMLElement>();
  let virtualizer = $state<VirtualizerHandle>();
  let prepending = $state(false);
  unfolded.clear();

  const drafting = $derived(Boolean(app.draft?.text || app.draft?.reasoning));
  // A call that waits for approval is shown by its card alone.
  const asked = $derived(app.questionsHere.flatMap(({ ask }) => (ask.type === "call" ? [ask.item] : [])));
  const rows = $derived(
    toRows(
      app.page.items.filter(({ id }) => !asked.includes(id)),
      drafting,
    ),
  );
  const working = $derived(app.turn && !drafting && app.turn.running.length === 0 && app.questionsHere.length === 0);

  // Sending a message shows the end again.
  const lastSent = $derived(app.page.items.findLast(({ type }) => type === "user")?.turn);
  const lastQueued = $derived(app.turn?.queued.at(-1));
  $effect(() => {
    if (lastQueued) untrack(() => follower.follow());
  });
  $effect(() => {
    if (lastSent) untrack(() => follower.follow());
  });

  const found = showFoundItem(() => ({ rows, scroller, virtualizer }), follower);

  function pageBack() {
    paging.run(async () => {
      await loadEarlier(() => (prepending = true));
      await tick();
      prepending = false;
    });
  }

  function onscroll(offset: number) {
    if (offset < NEAR_TOP && !follower.following && !paging.problem) pageBack();
  }
</script>

<div class="frame">
  <section bind:this={scroller} class="scroll" aria-label={t.chat.messages} {@attach follower.attach}>
    <div class="column">
      <div class="head">
        {#if app.page.has_earlier}<button class="link" onclick={pageBack}>{t.chat.earlier}</button>{/if}
      </div>
      {#if scroller}
        <Virtualizer
          bind:this={virtualizer}
          data={rows}
          getKey={(row) => row.id}
          scrollRef={scroller}
          startMargin={20}
          bufferSize={400}
          shift={prepending}
          {onscroll}
          onresize={() => tick().then(() => follower.resized())}
        >
          {#snippet children(row)}<div class={{ found: row.id === found.row }}><MessageRow {row} /></div>{/snippet}
        </Virtualizer>
      {/if}
      <div class="stack loose tail">
        <Failure problem={paging.problem} />
        {#each app.questionsHere as question (question.id)}<QuestionCard {question} />{/each}
        {#if app.turn?.waiting}
          <p class="small dim" role="status">{explain(app.turn.waiting)}</p>
        {:else if working}
          <p class="small dim" role="status">{t.chat.working}</p>
        {/if}
        {#each app.turn?.queued ?? [] as text, index (index)}
          <div class="queued">
            <p class="wrap">{text}</p>
            <span class="small dim">{t.chat.queued}</span>
          </div>
        {/each}
      </div>
    </div>
  </section>
  <Announcer />
  {#if !follower.following && follower.overflows}
    {const waiting = $derived(app.questionsHere.length > 0)}
    <button class={["button latest", { primary: waiting }]} onclick={() => follower.follow()}>
      <ArrowDown />{waiting ? t.shell.waiting : t.chat.latest}
    </button>
  {/if}
</div>

<style>
  .frame {
    position: relative;
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .head {
    height: 20px;
    text-align: center;
  }
  .found {
    position: relative;
    isolation: isolate;
  }
  .found::before {
    content: "";
    position: absolute;
    inset: -6px -10px 7px;
    z-index: -1;
    border-radius: 10px;
    background: var(--tint);
  }
  .tail {
    padding-bottom: 8px;
  }
  .queued {
    justify-self: end;
    max-width: 78%;
    padding: 8px 13px;
    border: 1px dashed var(--dim);
    border-radius: 14px;
  }
  /* It would cover the form that is being filled in. */
  .frame:has(.tail :global(:is(input, select, textarea):focus)) .latest {
    display: none;
  }
  .latest {
    position: absolute;
    bottom: 10px;
    left: 50%;
    border-radius: 16px;
    transform: translateX(-50%);
    box-shadow: 0 2px 10px #0002;
  }
</style>
