<script lang="ts">
  import type { ServerView } from "../backend";
  import { libraryTabs } from "../extras/library";
  import LibraryList from "../extras/LibraryList.svelte";
  import { explain, t } from "../i18n/index.svelte";
  import ReviewButton from "../pins/ReviewButton.svelte";
  import ServerPins from "../pins/ServerPins.svelte";
  import ToolList from "../tools/ToolList.svelte";
  import Callout from "../widgets/Callout.svelte";
  import CopyButton from "../widgets/CopyButton.svelte";
  import Tabs from "../widgets/Tabs.svelte";
  import { spellOut } from "../widgets/unseen";
  import ServerActions from "./ServerActions.svelte";
  import ServerLog from "./ServerLog.svelte";
  import ServerTrouble from "./ServerTrouble.svelte";
  import { placeOf, review, showInEditor, signOut } from "./status";

  const { server }: { server: ServerView } = $props();
  let tab = $state("tools");

  const tabs: Record<string, string> = $derived({
    tools: `${t.servers.tabs.tools} ${server.tool_count || ""}`.trim(),
    ...libraryTabs(server),
    log: t.servers.tabs.log,
    definition: t.servers.tabs.definition,
  });
  $effect(() => {
    if (!(tab in tabs)) tab = "tools";
  });
</script>

<section class="stack" aria-label={server.name}>
  <div class="row wrapping">
    <h2 class="wrap">{server.name}</h2>
    {#if server.approved}<span class="tag ok">{t.servers.approved}</span>{/if}
    {#if server.revision}<span class="tag revision">MCP {server.revision}</span>{/if}
    <div class="row actions">
      <ServerActions {server} />
    </div>
  </div>
  {#if server.target}<code class="well wrap">{spellOut(server.target)}</code>{/if}
  <ServerPins {server} />
  <ServerTrouble {server} />
  {#each server.warnings as warning, index (index)}
    <Callout tone="warn" text={explain(warning)}>
      {#if warning.code === "trust_shadowed"}<button class="button" onclick={review}>{t.servers.review}</button>{/if}
      <ReviewButton problem={warning} />
    </Callout>
  {/each}
  {#if server.signed_in}
    <Callout tone="plain" text={t.servers.signedIn(t.common.stores[server.signed_in])}>
      <button class="button" onclick={() => signOut(server.id)}>{t.servers.signOut}</button>
    </Callout>
  {/if}
  <Tabs {tabs} bind:current={tab}>
    {#if tab === "tools"}
      <ToolList {server} />
    {:else if tab === "resources" || tab === "prompts"}
      {#key tab}<LibraryList {server} kind={tab} />{/key}
    {:else if tab === "log"}
      <ServerLog {server} />
    {:else}
      <div class="row">
        <code class="grow dim wrap">{placeOf({ file: server.source, line: server.line })}</code>
        <CopyButton text={server.definition} />
        <button class="button" onclick={() => showInEditor(server.source, server.line)}>
          {t.editing.openInEditor}
        </button>
      </div>
      <pre class="well">{server.definition}</pre>
    {/if}
  </Tabs>
</section>

<style>
  section {
    gap: 12px;
  }
  h2 {
    font-size: 17px;
    line-height: 32px;
  }
  .actions {
    margin-left: auto;
  }
  @media (max-width: 960px) {
    .revision {
      display: none;
    }
  }
</style>
