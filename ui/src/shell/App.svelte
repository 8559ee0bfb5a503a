<script lang="ts">
  import { onNotificationClick, wordNotifications } from "../backend/native";
  import Chat from "../chat/Chat.svelte";
  import { runCommand } from "../commands/commands";
  import { t, useLanguage } from "../i18n/index.svelte";
  import { useTextSize } from "../settings/text-size";
  import { app } from "../state/app.svelte";
  import { report } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import { guardInputMethod } from "../widgets/input-method";
  import DropOverlay from "./DropOverlay.svelte";
  import Notice from "./Notice.svelte";
  import { mac, pressed } from "./shortcuts";
  import Sidebar from "./Sidebar.svelte";

  const signingIn = $derived(app.project.servers.find((server) => server.sign_in));
  const asksTrust = $derived(app.project.trust !== null);
  const looseQuestion = $derived(app.questions.find(({ conversation }) => conversation === ""));
  const language = $derived(app.settings.language);

  guardInputMethod();
  $effect(() => {
    document.documentElement.dataset.theme = app.settings.theme;
  });
  $effect(() => {
    useLanguage(language).catch(report);
  });
  $effect(() => {
    useTextSize(app.settings.text_size).catch(report);
  });
  $effect(() => {
    wordNotifications(t.history.waiting).catch(report);
  });
  onNotificationClick((conversation) => view.goTo(conversation)).catch(report);

  function onkeydown(event: KeyboardEvent) {
    const keys = pressed(event);
    // Plain typing is let through before the commands are looked at.
    if (event.defaultPrevented || !/^(Mod|F\d)/.test(keys)) return;
    if (runCommand(({ shortcut }) => shortcut === keys)) event.preventDefault();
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
{:else if view.searching}
  {#await import("../commands/Palette.svelte") then { default: Palette }}<Palette />{/await}
{/if}
{#if mac || app.settings.menu_bar}
  {#await import("../commands/NativeMenus.svelte") then { default: NativeMenus }}<NativeMenus />{/await}
{/if}
{#if looseQuestion}
  {#await import("../extras/QuestionDialog.svelte") then { default: QuestionDialog }}
    {#if looseQuestion}{#key looseQuestion.id}<QuestionDialog question={looseQuestion} />{/key}{/if}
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
