<script lang="ts">
  import Anchor from "@lucide/svelte/icons/anchor";
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import { pickFolder } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { act, report } from "../state/notices.svelte";
  import Menu from "../widgets/Menu.svelte";
  import MenuItem from "../widgets/MenuItem.svelte";
  import Activity from "./Activity.svelte";
  import { shortcutLabel } from "./shortcuts";

  const info = $derived(app.project.info);
  const turns = $derived(Object.values(app.turns));

  const busyIn = (folder: string | null) =>
    turns.filter((turn) => turn.project === folder).map((turn) => turn.conversation);
  const elsewhere = $derived(turns.filter((turn) => turn.project !== app.folder).map((turn) => turn.conversation));
  const open = (folder: string | null) => act({ type: "open_project", folder });
</script>

<Menu label={t.shell.switchProject} class="item">
  {#snippet trigger()}
    <span class="logo" aria-hidden="true">
      {#if info}{[...info.name][0]?.toUpperCase()}{:else}<Anchor />{/if}
    </span>
    <span class="names grow" title={info?.folder}>
      <b class="cut">{info?.name ?? t.shell.noProject}</b>
      <span class="small dim cut">{info?.short_path ?? t.shell.noProjectHint}</span>
    </span>
    <Activity conversations={elsewhere} />
    <ChevronDown class="dim" />
  {/snippet}
  {#if app.recentProjects.length > 0}
    <div class="caption">{t.shell.recent}</div>
    {#each app.recentProjects as { folder, name, short_path } (folder)}
      <MenuItem label={name} hint={short_path} checked={folder === app.folder} onclick={() => open(folder)}>
        <Activity conversations={busyIn(folder)} />
      </MenuItem>
    {/each}
    <hr />
  {/if}
  <MenuItem label={t.shell.openFolder} onclick={() => pickFolder().catch(report)}>
    <span class="small dim" aria-hidden="true">{shortcutLabel("Mod+O")}</span>
  </MenuItem>
  {#if info}
    <MenuItem label={t.shell.withoutProject} onclick={() => open(null)}>
      <Activity conversations={busyIn(null)} />
    </MenuItem>
    <MenuItem label={t.shell.closeProject} onclick={() => act({ type: "close_project" })} />
  {/if}
</Menu>

<style>
  .logo {
    display: grid;
    flex: none;
    place-items: center;
    width: 30px;
    height: 30px;
    border-radius: 8px;
    background: var(--accent);
    color: var(--on-accent);
    font-weight: 600;
  }
  .names {
    display: grid;
    line-height: 1.3;
  }
</style>
