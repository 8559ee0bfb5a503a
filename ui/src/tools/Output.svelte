<script lang="ts">
  import type { ToolOutput } from "../backend";
  import { formatCount, formatJson } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import CopyButton from "../widgets/CopyButton.svelte";
  import { scrollable } from "../widgets/scrollable";
  import JsonTree from "./JsonTree.svelte";
  import { asTree } from "./tree";

  const { output }: { output: ToolOutput } = $props();
</script>

<div class="stack" role="group" aria-label={t.chat.result}>
  {#each output.parts as part, index (index)}
    {#if part.type === "image"}
      <img src="data:{part.media_type};base64,{part.data}" alt={t.chat.image} />
    {:else}
      {const text = $derived(part.type === "text" ? part.text : formatJson(part.value))}
      {const tree = $derived(output.is_error ? null : asTree(text))}
      <div class="text">
        {#if tree}
          <div class="field bounded mono" {@attach scrollable}><JsonTree value={tree} depth={0} /></div>
        {:else}
          <pre class={["field bounded", { bad: output.is_error }]} {@attach scrollable}>{text}</pre>
        {/if}
        <span class="copy"><CopyButton {text} /></span>
      </div>
      {#if part.type === "text" && part.omitted_bytes > 0}
        <p class="small dim">{t.chat.omitted(formatCount(part.omitted_bytes))}</p>
      {/if}
    {/if}
  {:else}
    <p class="small dim">{t.chat.emptyResult}</p>
  {/each}
</div>

<style>
  img {
    max-width: 100%;
    max-height: 360px;
    border: 1px solid var(--line);
    border-radius: 7px;
  }
  .text {
    position: relative;
  }
  .field {
    padding: 5px 36px 5px 10px;
  }
  .copy {
    position: absolute;
    top: 4px;
    right: 8px;
  }
</style>
