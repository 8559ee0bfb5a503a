<script lang="ts">
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import type { Snippet } from "svelte";
  import { t } from "../i18n/index.svelte";
  import Menu from "../widgets/Menu.svelte";
  import MenuItem from "../widgets/MenuItem.svelte";
  import type { Ticks } from "./choices";

  interface Props {
    /** Absent for the project's instructions, which cannot be denied by name. */
    server?: string;
    name: string;
    ticks: Ticks;
    onchange: (ticks: Ticks) => void;
    tags: Snippet;
    children: Snippet;
  }
  const { server, name, ticks, onchange, tags, children }: Props = $props();
  const set = (change: Partial<Ticks>) => onchange({ ...ticks, ...change });
</script>

<section class="card padded stack" aria-label={name} data-server={server}>
  <div class="row wrapping">
    <label class="row">
      <input
        type="checkbox"
        aria-label={server ? t.trust.run(name) : t.trust.use(name)}
        disabled={ticks.denied}
        bind:checked={() => ticks.run, (run) => set({ run })}
      />
      <b class="wrap">{name}</b>
    </label>
    {@render tags()}
    <span class="grow"></span>
    {#if ticks.denied}
      <span class="tag bad">{t.trust.denied}</span>
      <button class="link" onclick={() => set({ denied: false })}>{t.trust.undo}</button>
    {:else}
      <label class="row small">
        <input
          type="checkbox"
          aria-label={t.trust.rememberLabel(name)}
          disabled={!ticks.run}
          bind:checked={() => ticks.run && ticks.remember, (remember) => set({ remember })}
        />
        {t.trust.remember}
      </label>
      {#if server}
        <Menu label={t.trust.more(name)} class="button flat square compact" align="end">
          {#snippet trigger()}<Ellipsis />{/snippet}
          <MenuItem label={t.trust.deny} hint={t.trust.denyHint} onclick={() => set({ denied: true, run: false })} />
        </Menu>
      {/if}
    {/if}
  </div>
  {@render children()}
</section>
