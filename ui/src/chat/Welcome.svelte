<script lang="ts">
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import MessageSquare from "@lucide/svelte/icons/message-square";
  import { pickFolder } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { act, report } from "../state/notices.svelte";
  import Empty from "../widgets/Empty.svelte";
</script>

{#if app.project.info}
  <Empty icon={MessageSquare} title={t.chat.welcome(app.project.info.name)} hint={t.chat.welcomeHint} />
{:else}
  <Empty icon={FolderOpen} title={t.chat.welcomeNoProject} hint={t.chat.welcomeNoProjectHint}>
    <button class="button primary" onclick={() => pickFolder().catch(report)}>{t.shell.openFolder}</button>
    {#if app.recentProjects.length > 0}
      <section aria-label={t.shell.recent}>
        <h3 class="caption">{t.shell.recent}</h3>
        {#each app.recentProjects.slice(0, 4) as { folder, name, short_path } (folder)}
          <button class="item" onclick={() => act({ type: "open_project", folder })}>
            <span class="cut">{name}</span><span class="path grow cut small dim">{short_path}</span>
          </button>
        {/each}
      </section>
    {/if}
  </Empty>
{/if}

<style>
  section {
    width: 340px;
    text-align: start;
  }
  .path {
    text-align: end;
  }
</style>
