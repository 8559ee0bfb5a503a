<script lang="ts">
  import type { JsonValue } from "../backend";
  import { formatJson } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { isObject } from "./json";

  const { values }: { values: JsonValue } = $props();

  /** Characters that are unseen or that reorder text are spelled out, so that what is approved is what is read. */
  function readable(value: JsonValue): string {
    const text = typeof value === "string" && value !== "" ? value : formatJson(value);
    return text.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Cf}]/gu, (unseen) => `\\u{${unseen.codePointAt(0)?.toString(16)}}`);
  }
</script>

{#if !isObject(values)}
  <pre class="well bounded">{readable(values)}</pre>
{:else if Object.keys(values).length === 0}
  <p class="well small dim">{t.chat.noArguments}</p>
{:else}
  <dl class="well pairs">
    {#each Object.entries(values) as [name, value] (name)}
      <dt>{readable(name)}</dt>
      <dd><pre class="bounded">{readable(value)}</pre></dd>
    {/each}
  </dl>
{/if}
