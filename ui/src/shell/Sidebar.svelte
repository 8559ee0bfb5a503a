<script lang="ts">
  import Conversations from "../history/Conversations.svelte";
  import UndoNotices from "../history/UndoNotices.svelte";
  import { t } from "../i18n/index.svelte";
  import { view } from "../state/view.svelte";
  import ProjectSwitcher from "./ProjectSwitcher.svelte";
  import { shortcutLabel } from "./shortcuts";
  import SidebarServers from "./SidebarServers.svelte";
</script>

<nav aria-label={t.shell.sidebar}>
  <ProjectSwitcher />
  <button class="item new" onclick={() => view.showChat(null)}>
    <span class="grow">{t.shell.newChat}</span><span class="small dim" aria-hidden="true">
      {shortcutLabel("Mod+N")}
    </span>
  </button>
  <button class="item" onclick={() => (view.searching = true)}>
    <span class="grow">{t.history.palette.open}</span>
    <span class="small dim" aria-hidden="true">{shortcutLabel("Mod+K")}</span>
  </button>
  <Conversations />
  <UndoNotices />
  <SidebarServers />
  <button
    class={["item settings", { dim: view.page !== "settings" }]}
    aria-current={view.page === "settings"}
    onclick={() => view.showSettings()}
  >
    {t.shell.settings}
  </button>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    gap: 1px;
    width: 248px;
    padding: 12px 10px;
    border-right: 1px solid var(--line);
    background: var(--side);
  }
  .new {
    margin-top: 8px;
  }
  .settings {
    margin-top: 6px;
  }
  @media (max-width: 960px) {
    nav {
      width: 208px;
    }
  }
</style>
