<!-- Berth's own part of a view's window: a bar that the view cannot draw on, and the frame that holds it. -->
<script lang="ts">
  import Globe from "@lucide/svelte/icons/globe";
  import GlobeLock from "@lucide/svelte/icons/globe-lock";
  import Hand from "@lucide/svelte/icons/hand";
  import type { AppBridge, McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";
  import { onMount, untrack } from "svelte";
  import { MediaQuery } from "svelte/reactivity";
  import type { ViewStart, ViewState } from "../backend";
  import { askHost } from "../backend/views";
  import { t, useLanguage } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { connect } from "./bridge";
  import { currentStyles } from "./styles";

  const { start, first, address }: { start: ViewStart; first: ViewState; address: string } = $props();

  const systemIsDark = new MediaQuery("prefers-color-scheme: dark");
  const task = new Task();
  let host = $state.raw(untrack(() => first));
  let bridge = $state.raw<AppBridge>();
  let frame: HTMLIFrameElement;
  let width = $state(0);
  let height = $state(0);

  const theme = $derived(host.theme === "system" ? (systemIsDark.current ? "dark" : "light") : host.theme);
  const reach = $derived(start.addresses.length > 0 ? t.apps.reaches(start.addresses) : t.apps.offline);

  function context(): McpUiHostContext {
    document.documentElement.dataset.theme = theme;
    return {
      theme,
      styles: { variables: currentStyles() },
      locale: t.locale,
      timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
      platform: "desktop",
      displayMode: "inline",
      availableDisplayModes: ["inline"],
      containerDimensions: { width, height },
    };
  }

  $effect(() => bridge?.setHostContext(context()));

  async function run() {
    if (!frame.contentWindow) return;
    bridge = await connect(frame.contentWindow, start, context());
    bridge.addEventListener("initialized", () => frame.focus());
    frame.src = address;
    while (!host.closing) {
      host = await askHost<ViewState>({ type: "watch", seen: host });
      await useLanguage(host.language);
    }
    await bridge.teardownResource({});
  }

  onMount(() => void task.run(run));
</script>

<main>
  <header class={["row", { waiting: host.waiting }]}>
    <span class="tag">{start.server}</span>
    <h1 class="cut">{start.title}</h1>
    <span class="grow"></span>
    {#if host.waiting}
      <button class="button primary compact fixed" onclick={() => askHost({ type: "show_question" })}>
        <Hand />{t.apps.answerInBerth}
      </button>
    {:else}
      {#if start.addresses.length > 0}<Globe class="dim" />{:else}<GlobeLock class="dim" />{/if}
      <span class="small dim cut" title={reach}>{reach}</span>
    {/if}
    <span class="unseen" role="alert">{host.waiting ? t.shell.waiting : ""}</span>
  </header>
  {#if start.refused.length > 0}<p class="small warn cut refused">{t.apps.refused(start.refused)}</p>{/if}
  <Failure problem={task.problem} />
  <iframe
    bind:this={frame}
    bind:clientWidth={width}
    bind:clientHeight={height}
    title={t.apps.viewOf(start.title)}
    sandbox="allow-scripts allow-same-origin allow-forms"
  ></iframe>
</main>

<style>
  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }
  header {
    flex: none;
    height: 42px;
    padding: 0 12px;
    border-bottom: 1px solid var(--line);
    background: var(--side);
  }
  .waiting {
    background: var(--tint);
  }
  h1 {
    flex: none;
    max-width: 40%;
    font-size: 14px;
  }
  .refused {
    flex: none;
    padding: 4px 12px;
    background: var(--warn-tint);
  }
  iframe {
    flex: 1;
    width: 100%;
    min-height: 0;
    border: 0;
  }
</style>
