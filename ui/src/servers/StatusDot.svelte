<script lang="ts">
  import type { ServerStatus } from "../backend";
  import { t } from "../i18n/index.svelte";

  const { status }: { status: ServerStatus } = $props();
</script>

<span class="dot {status}" role="img" aria-label={t.servers.statuses[status]}></span>

<style>
  .dot {
    flex: none;
    width: 8px;
    height: 8px;
    border: 1.5px solid;
    border-radius: 50%;
    color: var(--dim);
  }
  .ok,
  .unauthenticated,
  .error {
    background: currentColor;
  }
  .ok {
    color: var(--ok);
  }
  .connecting {
    color: var(--accent);
    background: linear-gradient(90deg, currentColor 50%, transparent 50%);
  }
  .unauthenticated,
  .untrusted {
    color: var(--warn);
  }
  .error {
    color: var(--bad);
  }
  .denied,
  .disabled {
    height: 2px;
    border-width: 1px;
    border-radius: 1px;
  }
</style>
