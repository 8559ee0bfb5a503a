<script lang="ts">
  import { onMount } from "svelte";
  import { query, toProblem, type Problem } from "../backend";
  import { explain, t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { act, report } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import { verbatim } from "../widgets/forms";
  import MenuItem from "../widgets/MenuItem.svelte";
  import { splitModel, unchanged } from "./providers";

  /** Some providers list hundreds. The filter reaches the rest. */
  const MOST_SHOWN = 30;

  let filter = $state("");
  let menu: HTMLElement;
  const fetched = $state<Record<string, string[]>>({});
  const failures = $state<Record<string, Problem>>({});

  const current = $derived(splitModel(app.models.current ?? ""));
  const usable = $derived(
    app.models.providers.filter(({ id, key }) => key.type !== "missing" || id === current.provider || id in fetched),
  );
  const typed = $derived(filter.trim());
  const groups = $derived(
    usable.map(({ id, label, models }) => {
      const names = new Set([...(id === current.provider ? [current.model] : []), ...models, ...(fetched[id] ?? [])]);
      return { id, label, names: [...names].filter((name) => name.toLowerCase().includes(typed.toLowerCase())) };
    }),
  );
  const typedModel = $derived(
    app.models.providers.some(({ id }) => typed.startsWith(`${id}:`))
      ? typed
      : current.provider && `${current.provider}:${typed}`,
  );

  onMount(() => {
    for (const { id } of usable) {
      query("names", { type: "list_models", provider: unchanged(id) }).then(
        (names) => (fetched[id] = names),
        (error) => (failures[id] = toProblem(error)),
      );
    }
    query("local_providers", { type: "find_local_providers" }).then((found) => {
      for (const { id, models } of found) fetched[id] = models;
    }, report);
  });

  const choose = (model: string) => act({ type: "choose_model", model });

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Enter" || !typed) return;
    event.preventDefault();
    menu.querySelector("button")?.click();
  }
</script>

<input
  class="field"
  aria-label={t.models.find}
  placeholder={t.models.find}
  bind:value={filter}
  {onkeydown}
  {...verbatim}
/>
<div bind:this={menu} role="menu" aria-label={t.models.model}>
  <div class="bounded">
    {#each groups as { id, label, names } (id)}
      {const failure = $derived(failures[id])}
      {#if names.length > 0 || !typed}<div class="caption">{label}</div>{/if}
      {#each names.slice(0, MOST_SHOWN) as name (name)}
        <MenuItem
          label={name}
          checked={`${id}:${name}` === app.models.current}
          onclick={() => choose(`${id}:${name}`)}
        />
      {/each}
      {#if names.length > MOST_SHOWN}<p class="small dim">{t.models.more(names.length - MOST_SHOWN)}</p>{/if}
      {#if failure && !typed}<p class="small warn">{explain(failure)}</p>{/if}
    {/each}
    {#if typed && typedModel && !groups.some(({ names }) => names.includes(typed))}
      <MenuItem label={t.models.use(typedModel)} onclick={() => choose(typedModel)} />
    {/if}
  </div>
  <hr />
  <MenuItem label={t.models.manage} onclick={() => view.showSettings("models")} />
</div>

<style>
  [role="menu"] {
    width: 300px;
    margin-top: 4px;
  }
  p {
    padding: 2px 9px 6px;
  }
</style>
