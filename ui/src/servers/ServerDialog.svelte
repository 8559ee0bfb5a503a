<script lang="ts">
  import { onMount, untrack } from "svelte";
  import { query, type Scope, type ServerDraft, type ServerView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { Task } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import Dialog from "../widgets/Dialog.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { submitting, verbatim } from "../widgets/forms";
  import Tabs from "../widgets/Tabs.svelte";
  import { blankDraft, otherFields, toDraft, toForm, type ServerForm } from "./form";
  import ServerFields from "./ServerFields.svelte";
  import { draftOf, suggestions } from "./suggestions";

  /** With `editing` it changes that server. Without, it adds one or more. */
  const { editing, onclose }: { editing?: ServerView; onclose: () => void } = $props();
  const id = $props.id();
  // The entry that the form began from, so that a change on disk in the meantime is not overwritten.
  const shown = untrack(() => editing);

  const task = new Task();
  let tab = $state<"paste" | "form">(shown ? "form" : "paste");
  let pasted = $state("");
  let scope = $state<Scope>("user");
  let servers = $state<{ original: ServerDraft; form: ServerForm }[]>([]);

  function fill(drafts: ServerDraft[]) {
    servers = drafts.map((original) => ({ original, form: toForm(original) }));
  }

  function review(drafts: ServerDraft[]) {
    fill(drafts);
    tab = "form";
  }

  onMount(() => {
    if (!shown) fill([blankDraft]);
    else task.run(async () => fill([await query("server_draft", { type: "draft_of_server", server: shown.id })]));
  });

  async function submit() {
    if (tab === "paste") return review(await query("server_drafts", { type: "read_pasted_servers", text: pasted }));
    const drafts = servers.map(({ form, original }) => toDraft(form, original));
    const [saved] =
      shown && drafts[0]
        ? [
            await query("text", {
              type: "edit_server",
              server: shown.id,
              fingerprint: shown.fingerprint,
              draft: drafts[0],
            }),
          ]
        : await query("names", { type: "add_servers", scope, servers: drafts });
    onclose();
    view.showServers(saved);
  }
</script>

{#snippet forms()}
  {#each servers as server, index (server)}
    {const others = $derived(otherFields(toDraft(server.form, server.original)))}
    <div class={["stack loose", { "card padded": servers.length > 1 }]}>
      <ServerFields bind:form={server.form} />
      {#if Object.keys(others).length > 0}
        <p class="small dim wrap">{t.editing.otherFields} <code>{JSON.stringify(others)}</code></p>
      {/if}
      {#if servers.length > 1}
        <div>
          <button type="button" class="button" onclick={() => servers.splice(index, 1)}>
            {t.editing.leaveOut(server.form.name)}
          </button>
        </div>
      {/if}
    </div>
  {/each}
  <p class="small dim">{t.editing.secretsHint}</p>
{/snippet}

<Dialog title={shown ? t.editing.editNamed(shown.name) : t.editing.addServer} wide oncancel={onclose}>
  <form {id} class="stack loose" onsubmit={submitting(() => task.run(submit))}>
    {#if shown}
      {@render forms()}
    {:else}
      <Tabs tabs={t.editing.ways} bind:current={tab}>
        {#if tab === "form"}
          {@render forms()}
        {:else}
          <label class="labelled">
            <span>{t.editing.pasteLabel}</span>
            <textarea
              class="field mono"
              rows="9"
              required
              placeholder={'{ "mcpServers": { … } }\n\nnpx -y @playwright/mcp\n\nclaude mcp add …\n\nhttps://example.com/mcp'}
              bind:value={pasted}
              {...verbatim}></textarea>
          </label>
          {#if suggestions().length > 0}
            <div class="row wrapping">
              <span class="small dim">{t.editing.orStartFrom}</span>
              {#each suggestions() as suggestion (suggestion.name)}
                <button type="button" class="button compact" onclick={() => review([draftOf(suggestion)])}>
                  {suggestion.name}
                </button>
              {/each}
            </div>
          {/if}
        {/if}
      </Tabs>
    {/if}
  </form>
  {#snippet footer()}
    {#if task.problem}<div class="failure"><Failure problem={task.problem} /></div>{/if}
    {#if !shown && tab === "form" && app.folder !== null}
      <div class="row scopes" role="radiogroup" aria-label={t.editing.scope}>
        {#each ["user", "project"] as const as value (value)}
          <label class="row">
            <input type="radio" name="{id}-scope" {value} bind:group={scope} />{t.servers.scopes[value]}
          </label>
        {/each}
      </div>
    {/if}
    <span class="grow"></span>
    <button class="button" onclick={onclose}>{t.common.cancel}</button>
    <button class="button primary" form={id} disabled={task.busy || servers.length === 0}>
      {shown ? t.common.save : tab === "paste" ? t.editing.next : t.editing.addCount(servers.length)}
    </button>
  {/snippet}
</Dialog>

<style>
  .failure {
    width: 100%;
  }
  .scopes {
    gap: 16px;
  }
</style>
