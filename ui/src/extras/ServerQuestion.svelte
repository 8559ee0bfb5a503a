<script lang="ts">
  import type { Answering } from "../approval/answering";
  import { send, type Wish } from "../backend";
  import { t } from "../i18n/index.svelte";
  import type { JsonObject } from "../tools/json";
  import Output from "../tools/Output.svelte";
  import Callout from "../widgets/Callout.svelte";
  import CopyButton from "../widgets/CopyButton.svelte";
  import { scrollable } from "../widgets/scrollable";
  import { spellOut } from "../widgets/unseen";
  import QuestionForm from "./QuestionForm.svelte";

  interface Props extends Answering {
    server: string;
    wish: Wish;
  }
  const { server, wish, question, task, disabled, answer }: Props = $props();
  let opened = $state(false);

  const accept = (values: JsonObject | null = null) => answer(() => ({ type: "allow", arguments: values, rule: null }));
  const decline = () => answer(() => ({ type: "deny", note: null }));
  const dismiss = () => task.run(() => send({ type: "dismiss_question", question }));

  async function openLink(waits: boolean) {
    opened = await task.run(() => send({ type: "open_asked_link", question }));
    if (opened && !waits) accept();
  }
</script>

{#snippet refusals()}
  <span class="grow"></span>
  {#if wish.type !== "sample"}
    <button type="button" class="button flat" {disabled} onclick={dismiss}>{t.common.cancel}</button>
  {/if}
  <button type="button" class="button" {disabled} onclick={decline}>{t.extras.decline}</button>
{/snippet}

<div class="row">
  <span class="tag">{server}</span>
  <h2 class="wrap">{t.extras.wishes[wish.type]}</h2>
</div>

{#if wish.type === "form"}
  <p class="wrap bounded" {@attach scrollable}>{spellOut(wish.message)}</p>
  <QuestionForm schema={wish.schema} onsubmit={accept}>
    <p class="small dim">{t.extras.formNote(server)}</p>
    <div class="row wrapping">
      <button class="button primary" {disabled}>{t.extras.submit}</button>
      {@render refusals()}
    </div>
  </QuestionForm>
{:else if wish.type === "link"}
  {const { url, host, waits } = $derived(wish)}
  {const start = $derived(url.indexOf("//") + 2)}
  <p class="wrap bounded" {@attach scrollable}>{spellOut(wish.message)}</p>
  <div class="row well">
    <code class="grow wrap bounded dim" {@attach scrollable}>
      {url.slice(0, start)}<b>{host}</b>{url.slice(start + host.length)}
    </code>
    <CopyButton text={url} />
  </div>
  {#if /(^|\.)xn--/.test(host)}<Callout tone="warn" text={t.extras.punycode} />{/if}
  <p class="small dim">{opened && waits ? t.extras.finishFirst : t.extras.linkNote(host)}</p>
  <div class="row wrapping">
    <button class={["button", { primary: !opened }]} {disabled} onclick={() => openLink(waits)}>
      {t.extras.openLink}
    </button>
    {#if opened && waits}<button class="button primary" onclick={() => accept()}>{t.extras.finished}</button>{/if}
    {@render refusals()}
  </div>
{:else}
  <div class="stack messages">
    {#if wish.system}
      <span class="small dim">{t.extras.speakers.system}</span>
      <pre class="field bounded" {@attach scrollable}>{wish.system}</pre>
    {/if}
    {#each wish.messages as { is_assistant, content }, index (index)}
      <span class="small dim">{is_assistant ? t.extras.speakers.assistant : t.extras.speakers.user}</span>
      <Output output={content} />
    {/each}
  </div>
  <p class="small dim">{t.extras.sampleNote(server, wish.model, wish.max_tokens)}</p>
  <div class="row wrapping">
    <button class="button primary" {disabled} onclick={() => accept()}>{t.extras.allowSample}</button>
    {@render refusals()}
  </div>
{/if}

<style>
  b {
    color: var(--text);
  }
  .messages {
    gap: 4px;
  }
</style>
