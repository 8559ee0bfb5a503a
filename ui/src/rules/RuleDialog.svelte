<script lang="ts">
  import { query, send, type Condition, type Effect } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { report, Task } from "../state/notices.svelte";
  import Dialog from "../widgets/Dialog.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { submitting, verbatim } from "../widgets/forms";
  import { plainRule } from "./policy";

  const { onclose }: { onclose: () => void } = $props();
  const id = $props.id();
  const EXAMPLES = { paths_under: app.folder ?? "~/Documents", urls_on: "example.com", command_prefix: "git status" };

  const task = new Task();
  let verdict = $state<Effect>("ask");
  let server = $state(app.project.servers[0]?.id ?? "");
  let tool = $state("");
  let tools = $state<string[]>([]);
  let project = $state(app.folder ?? "");
  let kind = $state<Condition["type"] | "">("");
  let limit = $state("");
  let most = $state<number | null>(null);

  $effect(() => {
    const asked = server;
    tool = "";
    tools = asked ? [] : Object.keys(t.tools.builtIn);
    if (!asked) return;
    query("tools", { type: "tools", server: asked }).then((found) => {
      if (asked === server) tools = found.map(({ name }) => name);
    }, report);
  });

  function condition(text: string): Condition | null {
    if (kind === "paths_under") return { type: kind, folder: text };
    if (kind === "urls_on") return { type: kind, host: text };
    return kind === "command_prefix" ? { type: kind, prefix: text } : null;
  }

  async function add() {
    const plain = plainRule(verdict, server || null, tool || null, project || null);
    const rule = { ...plain, condition: condition(limit.trim()), max_per_turn: verdict === "allow" ? most : null };
    if (await task.run(() => send({ type: "add_rule", rule }))) onclose();
  }
</script>

<Dialog title={t.rules.addTitle} oncancel={onclose}>
  <form {id} onsubmit={submitting(add)}>
    <label class="labelled">
      <span>{t.rules.effect}</span>
      <select class="field" bind:value={verdict}>
        {#each ["allow", "ask", "deny"] as const as value (value)}<option {value}>
            {t.tools.choices[value]}
          </option>{/each}
      </select>
    </label>
    <label class="labelled">
      <span>{t.rules.reach}</span>
      <select class="field" bind:value={project}>
        {#if app.folder}<option value={app.folder}>{t.rules.reaches.project}</option>{/if}
        <option value="">{t.rules.reaches.everywhere}</option>
      </select>
    </label>
    <label class="labelled">
      <span>{t.rules.server}</span>
      <select class="field" bind:value={server}>
        {#each app.project.servers as { id, name } (id)}<option value={id}>{name}</option>{/each}
        <option value="">{t.rules.builtIn}</option>
      </select>
    </label>
    <label class="labelled">
      <span>{t.rules.tool}</span>
      <select class="field" bind:value={tool}>
        <option value="">{t.rules.everyTool}</option>
        {#each tools as name, index (index)}<option value={name}>{name}</option>{/each}
      </select>
    </label>
    <label class="labelled">
      <span>{t.rules.condition}</span>
      <select class="field" bind:value={kind}>
        <option value="">{t.rules.anyCall}</option>
        {#each Object.entries(t.rules.kinds) as [value, label] (value)}<option {value}>{label}</option>{/each}
      </select>
    </label>
    {#if kind}
      <label class="labelled">
        <span>{t.rules.limits[kind]}</span>
        <input class="field" required placeholder={EXAMPLES[kind]} bind:value={limit} {...verbatim} />
      </label>
    {/if}
    {#if verdict === "allow"}
      <label class="labelled">
        <span>{t.rules.maxPerTurn}</span>
        <input class="field" type="number" min="1" max="100000" placeholder={t.rules.noLimit} bind:value={most} />
      </label>
    {/if}
  </form>
  <Failure problem={task.problem} />
  {#snippet footer()}
    <span class="grow"></span>
    <button class="button" onclick={onclose}>{t.common.cancel}</button>
    <button class="button primary" form={id}>{t.common.save}</button>
  {/snippet}
</Dialog>

<style>
  form {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 12px;
  }
</style>
