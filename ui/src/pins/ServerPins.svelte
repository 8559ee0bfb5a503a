<script lang="ts">
  import { query, send, type ServerOptions, type ServerView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import Failure from "../widgets/Failure.svelte";
  import PinSwitches from "./PinSwitches.svelte";
  import { reviewTools } from "./review";

  const { server }: { server: ServerView } = $props();
  const updating = new Task();
  const switching = new Task();
  /** What the user has just ticked, until the host has answered. */
  let chosen = $state.raw<ServerOptions | null>(null);
  let isNewest = $state(false);

  async function update() {
    const { id, pins } = server;
    isNewest = false;
    await updating.run(async () => {
      isNewest = (await query("text", { type: "update_package", server: id })) === pins?.version;
      const { changes } = await query("tool_review", { type: "tool_changes", server: id });
      if (changes.length > 0) reviewTools(id);
    });
  }

  async function setOptions(options: ServerOptions) {
    const { id } = server;
    chosen = options;
    await switching.enqueue(() => send({ type: "set_server_options", server: id, options }));
    if (chosen === options) chosen = null;
  }
</script>

{#if server.pins}
  <section class="stack" aria-label={t.pins.title}>
    {#if server.pins.version}
      <div class="row wrapping">
        <p class="small wrap"><code>{server.pins.package}</code> {t.pins.kept(server.pins.version)}</p>
        <button class="button compact" disabled={updating.busy} onclick={update}>
          {updating.busy ? t.pins.updating : t.pins.update}
        </button>
        <span class="small dim" role="status">{isNewest ? t.pins.newest : ""}</span>
      </div>
    {/if}
    <PinSwitches pins={server.pins} options={chosen ?? server.pins.options} editable onchange={setOptions} />
    <Failure problem={updating.problem ?? switching.problem} />
  </section>
{/if}
