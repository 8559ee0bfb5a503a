<script lang="ts">
  import { explain, t } from "../i18n/index.svelte";
  import { signIn } from "../servers/status";
  import { app } from "../state/app.svelte";
  import CallDetails from "./CallDetails.svelte";
  import CallLine from "./CallLine.svelte";
  import { unfolded } from "./folds";
  import type { Call } from "./rows";

  const { call }: { call: Call } = $props();
  const key = $derived(`call ${call.id}`);
  const progress = $derived(app.turn?.running.find(({ item }) => item === call.id));
  const server = $derived(app.project.servers.find(({ id }) => id === call.server));
</script>

<div data-server={call.server} data-tool={call.tool} data-outcome={call.outcome}>
  <CallLine {key} {call} summary={call.summary} duration={call.duration_ms} />
  {#if progress && (progress.fraction !== null || progress.message)}
    <div class="under stack">
      {#if progress.fraction !== null}<progress value={progress.fraction} aria-label={call.title}></progress>{/if}
      {#if progress.message}<pre class="dim">{progress.message.trimEnd().split("\n").slice(-6).join("\n")}</pre>{/if}
    </div>
  {/if}
  {#if call.outcome === "needs_sign_in" && server?.status === "unauthenticated"}
    <div class="under row">
      <span class="grow small warn">{server.error ? explain(server.error) : t.chat.outcomes.needs_sign_in}</span>
      <button class="button primary" onclick={() => signIn(server.id)}>{t.signIn.action}</button>
    </div>
  {/if}
  {#if call.has_view}
    {#await import("../apps/ViewOpener.svelte") then { default: ViewOpener }}
      <div class="under"><ViewOpener {call} /></div>
    {/await}
  {/if}
  {#if unfolded.has(key)}
    <div class="under"><CallDetails {call} /></div>
  {:else if call.outcome === "ok" && call.problem}
    <p class="under small warn">{explain(call.problem)}</p>
  {/if}
</div>

<style>
  .under {
    padding: 2px 12px 12px 35px;
  }
  progress {
    width: 100%;
    height: 4px;
    appearance: none;
  }
  progress::-webkit-progress-bar {
    border-radius: 2px;
    background: var(--sunk);
  }
  progress::-webkit-progress-value {
    border-radius: 2px;
    background: var(--accent);
  }
</style>
