<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import type { Answering } from "../approval/answering";
  import CallApproval from "../approval/CallApproval.svelte";
  import type { Ask } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { scrollable } from "../widgets/scrollable";
  import { spellOut } from "../widgets/unseen";

  interface Props extends Answering {
    ask: Extract<Ask, { type: "view" }>;
  }
  const { ask, ...answering }: Props = $props();
  const { disabled, answer } = $derived(answering);
  const wish = $derived(ask.wish);
</script>

<p class="row small dim"><AppWindow /><span class="cut">{t.apps.askedBy(spellOut(ask.tool))}</span></p>
{#if wish.type === "call"}
  <CallApproval card={wish.card} {...answering} />
{:else}
  <div class="row">
    <span class="tag">{ask.server}</span>
    <h2 class="wrap">{wish.type === "link" ? t.apps.linkQuestion(new URL(wish.url).host) : t.apps.messageQuestion}</h2>
  </div>
  <p class={["well bounded wrap", { mono: wish.type === "link" }]} {@attach scrollable}>
    {spellOut(wish.type === "link" ? wish.url : wish.text)}
  </p>
  <div class="row">
    <button
      class="button primary"
      {disabled}
      onclick={() => answer(() => ({ type: "allow", arguments: null, rule: null }))}
    >
      {wish.type === "link" ? t.apps.openLink : t.apps.sendMessage}
    </button>
    <span class="grow"></span>
    <button class="button" {disabled} onclick={() => answer(() => ({ type: "deny", note: null }))}>
      {t.approval.deny}
    </button>
  </div>
{/if}
