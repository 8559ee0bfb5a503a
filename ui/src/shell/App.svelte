<script lang="ts">
  import { pickFolder } from "../backend";
  import Chat from "../chat/Chat.svelte";
  import { useLanguage } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { report } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import { guardInputMethod } from "../widgets/input-method";
  import DropOverlay from "./DropOverlay.svelte";
  import Notice from "./Notice.svelte";
  import { shortcutKey } from "./shortcuts";
  import Sidebar from "./Sidebar.svelte";

  const signingIn = $derived(app.project.servers.find((server) => server.sign_in));
  const asksTrust = $derived(app.project.trust !== null);
  const language = $derived(app.settings.language);

  guardInputMethod();
  $effect(() => {
    document.documentElement.dataset.theme = app.settings.theme;
  });
  $effect(() => {
    useLanguage(language).catch(report);
  });

  const shortcuts: Record<string, () => unknown> = {
    n: () => view.showChat(null),
    o: () => pickFolder().catch(report),
    ",": () => view.showSettings(),
  };

  function onkeydown(event: KeyboardEvent) {
    const run = shortcuts[shortcutKey(event)];
    if (!run || asksTrust || signingIn) return;
    event.preventDefault();
    run();
  }
</script>

<svelte:window {onkeydown} />

<Sidebar />
<main>
  {#if view.page === "servers"}
    {#await import("../servers/ServersPage.svelte") then { default: ServersPage }}
      {#key app.folder}<ServersPage />{/key}
    {/await}
  {:else if view.page === "settings"}
    {#await import("../settings/SettingsPage.svelte") then { default: SettingsPage }}<SettingsPage />{/await}
  {:else}
    <Chat />
  {/if}
</main>

{#if asksTrust}
  {#await import("../trust/TrustDialog.svelte") then { default: TrustDialog }}
    {#if app.project.trust && app.project.info}
      {#key app.folder}<TrustDialog prompt={app.project.trust} project={app.project.info} />{/key}
    {/if}
  {/await}
{:else if signingIn}
  {#await import("../sign-in/SignInDialog.svelte") then { default: SignInDialog }}
    {#if signingIn?.sign_in}
      {#key signingIn.id}<SignInDialog server={signingIn} step={signingIn.sign_in} />{/key}
    {/if}
  {/await}
{/if}
<Notice />
<DropOverlay />

<style>
  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }
</style>
