<script lang="ts">
  import { BlockReader } from "./blocks";
  import "./markdown.css";
  import Tokens from "./Tokens.svelte";

  const { text }: { text: string } = $props();
  const reader = new BlockReader();
  const blocks = $derived(reader.read(text));
</script>

<div class="markdown"><Tokens tokens={blocks} depth={0} /></div>
