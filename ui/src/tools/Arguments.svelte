<script lang="ts">
  import type { JsonValue } from "../backend";
  import { formatJson } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { scrollable } from "../widgets/scrollable";
  import { spellOut } from "../widgets/unseen";
  import { isObject } from "./json";

  const { values }: { values: JsonValue } = $props();

  const readable = (value: JsonValue) =>
    spellOut(typeof value === "string" && value !== "" ? value : formatJson(value));
</script>

{#if !isObject(values)}
  <pre class="well bounded" {@attach scrollable}>{readable(values)}</pre>
{:else if Object.keys(values).length === 0}
  <p class="well small dim">{t.chat.noArguments}</p>
{:else}
  <dl class="well pairs">
    {#each Object.entries(values) as [name, value] (name)}
      <dt>{readable(name)}</dt>
      <dd><pre class="bounded" {@attach scrollable}>{readable(value)}</pre></dd>
    {/each}
  </dl>
{/if}
