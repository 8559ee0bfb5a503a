<script lang="ts">
  import type { Snippet } from "svelte";
  import { openLink } from "../backend";
  import { report } from "../state/notices.svelte";

  const { url, children }: { url: string; children: Snippet } = $props();

  function open(event: MouseEvent) {
    event.preventDefault();
    if (event.button < 2) openLink(url).catch(report);
  }
</script>

<a href={url} title={url} rel="external noreferrer" draggable="false" onclick={open} onauxclick={open}>
  {@render children()}
</a>
