<script lang="ts">
  import type { TrustCard, TrustFact } from "../backend";
  import { withinProject } from "../i18n/format";
  import { explain, t } from "../i18n/index.svelte";
  import PinChanges from "../pins/PinChanges.svelte";
  import { app } from "../state/app.svelte";
  import Diff from "../widgets/Diff.svelte";

  const { card }: { card: TrustCard } = $props();

  /** Splits an address around its host. The last match before the path is taken, as a user name can imitate it. */
  function aroundHost({ kind, text }: TrustFact): [string, string, string] {
    if (kind === "folder" && text === app.project.info?.folder) return [app.project.info.short_path, "", ""];
    const origin = /^[^/]*\/\/[^/?#\\]*/.exec(text)?.[0] ?? "";
    const at = kind === "contacts" && card.host ? origin.lastIndexOf(card.host) : -1;
    if (at < 0 || !card.host) return [text, "", ""];
    return [text.slice(0, at), card.host, text.slice(at + card.host.length)];
  }
</script>

{#if card.diff.length > 0}<Diff lines={card.diff} />{/if}
<PinChanges changes={card.script_changes} />
<dl class="well pairs">
  {#each card.facts as fact, index (index)}
    {const [before, host, after] = $derived(aroundHost(fact))}
    {#if fact.kind !== card.facts[index - 1]?.kind}<dt>{t.trust.facts[fact.kind]}</dt>{/if}
    <dd class="mono wrap">{before}<b>{host}</b>{after}</dd>
  {/each}
  {#each card.variables as { name, source }, index (index)}
    <dt>{card.transport === "stdio" ? t.trust.receives : t.trust.sends}</dt>
    <dd class={["small", { warn: source === "missing" }]}><code>{name}</code>{t.trust.variableSources[source]}</dd>
  {/each}
  <dt>{t.trust.source}</dt>
  <dd class="small dim wrap">{withinProject(card.source, app.folder)}</dd>
</dl>
{#each card.cautions as caution, index (index)}
  <p class="small warn wrap">{explain(caution)}</p>
{/each}
