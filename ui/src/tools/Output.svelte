<script lang="ts">
  import type { ToolOutput } from "../backend";
  import { formatCount, formatJson } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import CopyButton from "../widgets/CopyButton.svelte";

  const { output }: { output: ToolOutput } = $props();
</script>

<div class="stack" role="group" aria-label={t.chat.result}>
  {#each output.parts as part, index (index)}
    {#if part.type === "image"}
      <img src="data:{part.media_type};base64,{part.data}" alt={t.chat.image} />
    {:else}
      {const text = $derived(part.type === "text" ? part.text : formatJson(part.value))}
      <div class="text">
        <pre class={["field bounded", { bad: output.is_error }]}>{text}</pre>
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
  pre {
    padding: 5px 36px 5px 10px;
  }
  .copy {
    position: absolute;
    top: 4px;
    right: 8px;
  }
</style>
