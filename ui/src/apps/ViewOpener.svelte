<!-- Under a call whose tool has a view. None of the view's code runs until the user opens it. -->
<script module lang="ts">
  import { onShowChat, openView } from "../backend/views";
  import { report, Task } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";

  /** The addresses that the user has allowed, by server fingerprint. */
  const allowed: Record<string, string[]> = {};

  onShowChat(() => (view.page = "chat")).catch(report);
</script>

<script lang="ts">
  import AppWindow from "@lucide/svelte/icons/app-window";
  import type { Call } from "../chat/rows";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import Failure from "../widgets/Failure.svelte";

  const { call }: { call: Call } = $props();
  const task = new Task();
  let wanted = $state.raw<string[]>([]);

  function open(agreed: string[]) {
    const fingerprint = app.project.servers.find(({ id }) => id === call.server)?.fingerprint ?? "";
    const addresses = (allowed[fingerprint] = [...(allowed[fingerprint] ?? []), ...agreed]);
    task.run(async () => (wanted = await openView(app.conversation ?? "", call.id, addresses)));
  }
</script>

<div class="stack">
  <div class="row wrapping">
    <button class="button" aria-busy={task.busy} onclick={() => open([])}><AppWindow />{t.apps.open}</button>
    <span class="small dim">{task.busy ? t.common.loading : t.apps.ownWindow}</span>
  </div>
  {#if wanted.length > 0}
    <p class="small" role="alert">{t.apps.wantsAddresses}</p>
    <div class="well bounded">
      {#each wanted as address (address)}<p class="mono wrap">{address}</p>{/each}
    </div>
    <div class="row">
      <button class="button primary" onclick={() => open(wanted)}>{t.apps.allowAndOpen}</button>
      <button class="button flat" onclick={() => (wanted = [])}>{t.common.cancel}</button>
    </div>
  {/if}
  <Failure problem={task.problem} />
</div>
