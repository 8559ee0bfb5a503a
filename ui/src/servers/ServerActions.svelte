<script lang="ts">
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import { send, type ServerView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { act, Task } from "../state/notices.svelte";
  import Dialog from "../widgets/Dialog.svelte";
  import Failure from "../widgets/Failure.svelte";
  import Menu from "../widgets/Menu.svelte";
  import MenuItem from "../widgets/MenuItem.svelte";
  import ServerDialog from "./ServerDialog.svelte";
  import { restart, showInEditor } from "./status";

  const { server }: { server: ServerView } = $props();
  const removal = new Task();
  let dialog = $state<"edit" | "remove" | null>(null);

  const running = $derived(["ok", "idle", "connecting"].includes(server.status));
  const off = $derived(server.status === "disabled");
  const close = () => (dialog = null);

  async function remove() {
    if (await removal.run(() => send({ type: "remove_server", server: server.id }))) close();
  }
</script>

{#if running}<button class="button" onclick={() => restart(server.id)}>{t.servers.restart}</button>{/if}
{#if server.status !== "denied"}
  <button class="button" onclick={() => act({ type: "switch_server", server: server.id, on: off })}>
    {off ? t.editing.turnOn : t.editing.turnOff}
  </button>
{/if}
<button class="button" onclick={() => (dialog = "edit")}>{t.editing.edit}</button>
<Menu label={t.trust.more(server.name)} class="button square" align="end">
  {#snippet trigger()}<Ellipsis />{/snippet}
  <MenuItem label={t.editing.openInEditor} onclick={() => showInEditor(server.source, server.line)} />
  {#if server.approved}
    <MenuItem
      label={t.servers.revoke}
      hint={t.editing.revokeHint}
      onclick={() => act({ type: "revoke", server: server.id })}
    />
  {/if}
  <hr />
  <MenuItem label={t.editing.remove} onclick={() => (dialog = "remove")} />
</Menu>

{#if dialog === "edit"}
  <ServerDialog editing={server} onclose={close} />
{:else if dialog === "remove"}
  <Dialog title={t.editing.removeTitle(server.name)} lead={t.editing.removeLead} oncancel={close}>
    <code class="well wrap">{server.source}</code>
    <Failure problem={removal.problem} />
    {#snippet footer()}
      <span class="grow"></span>
      <button class="button" onclick={close}>{t.common.cancel}</button>
      <button class="button primary danger" disabled={removal.busy} onclick={remove}>{t.common.remove}</button>
    {/snippet}
  </Dialog>
{/if}
