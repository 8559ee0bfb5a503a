<script lang="ts">
  import type { SignInMethod, SignInService } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { submitting, verbatim } from "../widgets/forms";
  import Link from "../widgets/Link.svelte";
  import Address from "./Address.svelte";

  interface Props {
    id: string;
    service: SignInService;
    redirect: string;
    onsubmit: (method: SignInMethod) => void;
  }
  const { id, service, redirect, onsubmit }: Props = $props();
  const APP_PAGES = { slack: "https://api.slack.com/apps", github: "https://github.com/settings/applications/new" };

  let client = $state("");
  let secret = $state("");
  let team = $state("");

  function submit() {
    onsubmit({
      type: "client",
      client_id: client.trim(),
      client_secret: secret.trim() || null,
      team: team.trim() || null,
    });
  }
</script>

<form {id} class="stack" onsubmit={submitting(submit)}>
  <p>
    {t.signIn.needsClient[service]}
    {#if service !== "other"}<Link url={APP_PAGES[service]}>{t.signIn.createApp}</Link>{/if}
  </p>
  {#if service !== "github"}<Address label={t.signIn.redirect} url={redirect} />{/if}
  <label class="labelled">
    <span>{t.signIn.clientId}</span>
    <input class="field" required bind:value={client} {...verbatim} />
  </label>
  {#if service !== "github"}
    <label class="labelled">
      <span>{t.signIn.clientSecret}</span>
      <input class="field" type="password" autocomplete="off" placeholder={t.common.optional} bind:value={secret} />
    </label>
  {/if}
  {#if service === "slack"}
    <label class="labelled">
      <span>{t.signIn.team}</span>
      <input class="field" placeholder={t.common.optional} bind:value={team} {...verbatim} />
    </label>
  {/if}
</form>
