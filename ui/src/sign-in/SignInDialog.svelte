<script lang="ts">
  import { openLink, send, type ServerView, type SignInMethod, type SignInView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { act, Task } from "../state/notices.svelte";
  import Callout from "../widgets/Callout.svelte";
  import CopyButton from "../widgets/CopyButton.svelte";
  import Dialog from "../widgets/Dialog.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { focus, submitting, verbatim } from "../widgets/forms";
  import Address from "./Address.svelte";
  import ClientForm from "./ClientForm.svelte";

  const { server, step }: { server: ServerView; step: SignInView } = $props();
  const id = $props.id();

  const task = new Task();
  let pasted = $state("");
  /** Present while the field for an access token is shown. */
  let token = $state<string | null>(null);

  const offers = $derived("offers" in step ? step.offers : null);
  const begin = (method: SignInMethod) => task.run(() => send({ type: "sign_in", server: server.id, method }));
  const paste = () => task.run(() => send({ type: "paste_redirect", server: server.id, url: pasted.trim() }));
  const cancel = () => act({ type: "cancel_sign_in", server: server.id });
</script>

<Dialog title={t.signIn.title(server.name)} oncancel={cancel}>
  {#if step.type === "preparing"}
    <p class="dim" role="status">{t.signIn.preparing}</p>
  {:else if step.type === "browser"}
    {#if step.taken_port === null}
      <p role="status">{t.signIn.browser}</p>
    {:else}
      <Callout tone="warn" text={t.signIn.portTaken(step.taken_port)} />
    {/if}
    <Address label={t.signIn.address} url={step.url} />
    <form class="labelled" onsubmit={submitting(paste)}>
      <label for="{id}-paste">{t.signIn.paste}</label>
      <div class="row">
        <input id="{id}-paste" class="field mono" required bind:value={pasted} {...verbatim} />
        <button class="button">{t.signIn.finish}</button>
      </div>
    </form>
  {:else if step.type === "device"}
    <p role="status">{t.signIn.device}</p>
    <div class="well row device"><code>{step.code}</code><CopyButton text={step.code} label={t.signIn.copyCode} /></div>
    <Address label={t.signIn.address} url={step.url} />
  {:else if step.type === "needs_client"}
    <ClientForm id="{id}-client" service={step.service} redirect={step.redirect_url} onsubmit={begin} />
  {:else}
    <Failure problem={step.problem} />
  {/if}

  {#if token !== null}
    <form class="labelled" onsubmit={submitting(() => begin({ type: "access_token", token: token?.trim() ?? "" }))}>
      <label for="{id}-token">{t.signIn.token}</label>
      <div class="row">
        <input
          id="{id}-token"
          class="field"
          type="password"
          autocomplete="off"
          required
          bind:value={token}
          {@attach focus}
        />
        <button class="button">{t.signIn.useThisToken}</button>
      </div>
    </form>
  {/if}
  {#if offers && (offers.device || offers.github_cli || offers.access_token)}
    <div class="row wrapping others">
      {#if offers.device && step.type !== "device"}
        <button class="link" onclick={() => begin({ type: "device" })}>{t.signIn.useDevice}</button>
      {/if}
      {#if offers.github_cli}<button class="link" onclick={() => begin({ type: "github_cli" })}>
          {t.signIn.useGithubCli}
        </button>{/if}
      {#if offers.access_token && token === null}<button class="link" onclick={() => (token = "")}>
          {t.signIn.useToken}
        </button>{/if}
    </div>
  {/if}
  <Failure problem={task.problem} />

  {#snippet footer()}
    <span class="grow"></span>
    <button class="button" onclick={cancel}>{t.common.cancel}</button>
    {#if "url" in step}
      {const { url } = $derived(step)}
      <button class="button primary" onclick={() => task.run(() => openLink(url))}>{t.signIn.open}</button>
    {:else if step.type === "needs_client"}
      <button class="button primary" form="{id}-client">{t.chat.continue}</button>
    {:else if step.type === "failed"}
      <button class="button primary" onclick={() => begin({ type: "usual" })}>{t.common.retry}</button>
    {/if}
  {/snippet}
</Dialog>

<style>
  .device {
    justify-content: center;
    padding: 14px;
  }
  .device code {
    font-size: 24px;
    font-weight: 600;
    letter-spacing: 0.1em;
  }
  .others {
    gap: 4px 16px;
  }
</style>
