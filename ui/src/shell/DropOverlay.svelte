<script lang="ts">
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import { onAttached, onDragHover } from "../backend";
  import { unsent } from "../chat/unsent.svelte";
  import { t } from "../i18n/index.svelte";
  import { report } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import Empty from "../widgets/Empty.svelte";

  let hovering = $state(false);
  onDragHover((now) => (hovering = now)).catch(report);
  onAttached((attachment) => {
    unsent.here.attach(attachment);
    view.page = "chat";
    view.focusRequests += 1;
  }).catch(report);
</script>

{#if hovering}
  <div class="overlay" role="status"><Empty icon={FolderOpen} title={t.compose.drop} hint={t.compose.dropHint} /></div>
{/if}

<style>
  .overlay {
    position: fixed;
    inset: 0;
    z-index: 3;
    display: flex;
    background: var(--page);
    opacity: 0.96;
    outline: 2px dashed var(--accent);
    outline-offset: -14px;
    pointer-events: none;
  }
</style>
