<script lang="ts">
  import { BlockReader } from "./blocks";
  import "./markdown.css";
  import Tokens from "./Tokens.svelte";

  const { text, growing = false }: { text: string; growing?: boolean } = $props();
  const reader = new BlockReader();
  const parts = $derived(reader.read(text, growing));
</script>

<div class="markdown">
  {#each parts as blocks, index (index)}<div class="part"><Tokens tokens={blocks} depth={0} /></div>{/each}
</div>
