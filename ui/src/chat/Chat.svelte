<script lang="ts">
  import { changes } from "../changes/changes.svelte";
  import ChangesButton from "../changes/ChangesButton.svelte";
  import { explain, t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";
  import Callout from "../widgets/Callout.svelte";
  import Banner from "./Banner.svelte";
  import Composer from "./Composer.svelte";
  import Welcome from "./Welcome.svelte";

  const title = $derived(app.conversations.find(({ id }) => id === app.conversation)?.title ?? t.shell.newChat);
  const firstRun = $derived(
    !app.models.loading && app.models.current === null && app.conversation === null && !view.firstRunSkipped,
  );
  const started = $derived(app.conversation !== null);
  const offersImport = $derived(app.project.model_import !== null);

  // Nearly every use needs it, but the first frame should not wait for it.
  setTimeout(() => import("./MessageList.svelte"), 300);

  // A question is asked in the messages, so the trace must not hide it.
  $effect(() => {
    if (app.questionsHere.length > 0 || !started) view.tracing = false;
  });
</script>

<header class="page-header row">
  <h1 class="grow cut">{title}</h1>
  <Banner />
  {#if started && app.folder !== null}{#key app.conversation}<ChangesButton />{/key}{/if}
  {#if started}<button
      class="button flat trace"
      aria-pressed={view.tracing}
      onclick={() => (view.tracing = !view.tracing)}
    >
      {t.chat.trace}
    </button>{/if}
</header>

{#if started && view.tracing}
  {#await import("../trace/Trace.svelte")}
    <div class="scroll"></div>
  {:then { default: Trace }}
    {#if app.conversation !== null}<Trace conversation={app.conversation} />{/if}
  {/await}
{:else if started && changes.shown}
  {#await import("../changes/ChangesPane.svelte")}
    <div class="scroll"></div>
  {:then { default: ChangesPane }}
    <ChangesPane />
  {/await}
{:else if started}
  {#await import("./MessageList.svelte")}
    <div class="scroll"></div>
  {:then { default: MessageList }}
    {#key app.conversation}<MessageList />{/key}
  {/await}
{:else}
  <div class="scroll centred">
    {#if firstRun}
      {#await import("../models/FirstRun.svelte") then { default: FirstRun }}<FirstRun />{/await}
    {:else}
      <Welcome />
    {/if}
  </div>
{/if}

<div class={["column stack foot", { narrow: firstRun }]}>
  {#each app.problems as problem, index (index)}<Callout tone="warn" text={explain(problem)} />{/each}
  {#if offersImport}
    {#await import("../models/ImportOffer.svelte") then { default: ImportOffer }}<ImportOffer />{/await}
  {/if}
  {#if !firstRun}
    <Composer />
  {/if}
</div>

<style>
  h1 {
    min-width: 24%;
  }
  button.trace[aria-pressed="true"] {
    background: var(--tint);
    color: var(--accent);
  }
  .centred {
    display: flex;
  }
  .foot {
    flex: none;
    padding-block: 6px 16px;
  }
  .narrow {
    max-width: 600px;
  }
</style>
