<script lang="ts">
  import { send, type ServerView } from "../backend";
  import { dotted } from "../i18n/format";
  import { explain, t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import Callout from "../widgets/Callout.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { submitting } from "../widgets/forms";
  import { missingVariable, remedyFor } from "./status";

  const { server }: { server: ServerView } = $props();
  const id = $props.id();
  const task = new Task();
  let value = $state("");

  const variable = $derived(missingVariable(server));
  const remedy = $derived(variable ? null : remedyFor(server));
  const tone = $derived(server.status === "error" ? "bad" : remedy ? "warn" : "plain");
  const reason = $derived.by(() => {
    // That problem's own message is about the command line.
    if (server.error?.code === "trust_needed") return t.servers.notApproved;
    return server.error ? explain(server.error) : dotted(t.servers.statuses[server.status], server.progress);
  });

  async function save(name: string) {
    if (await task.run(() => send({ type: "set_variable", server: server.id, name, value: value.trim() }))) value = "";
  }
</script>

{#if server.error || (server.status !== "ok" && server.status !== "idle")}
  <Callout {tone} text={reason}>
    {#if remedy}
      <button class={["button", { primary: server.status !== "error" }]} onclick={remedy.run}>{remedy.label}</button>
    {:else if server.status === "denied"}
      <button class="button" onclick={() => view.showSettings("trust")}>{t.servers.showDenials}</button>
    {/if}
  </Callout>
{/if}
{#if variable}
  <form class="labelled" onsubmit={submitting(() => save(variable))}>
    <label for={id}>{t.servers.valueOf(variable)}</label>
    <div class="row">
      <input {id} class="field" type="password" autocomplete="off" required bind:value />
      <button class="button primary" disabled={task.busy}>{t.common.save}</button>
    </div>
    <p class="small dim">{t.servers.valueHint}</p>
    <Failure problem={task.problem} />
  </form>
{/if}
