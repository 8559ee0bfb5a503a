<script lang="ts">
  import Ban from "@lucide/svelte/icons/ban";
  import Check from "@lucide/svelte/icons/check";
  import CircleAlert from "@lucide/svelte/icons/circle-alert";
  import Clock from "@lucide/svelte/icons/clock";
  import KeyRound from "@lucide/svelte/icons/key-round";
  import LoaderCircle from "@lucide/svelte/icons/loader-circle";
  import X from "@lucide/svelte/icons/x";
  import type { CallOutcome } from "../backend";
  import { t } from "../i18n/index.svelte";

  const { outcome, running = false }: { outcome: CallOutcome; running?: boolean } = $props();
  const LOOKS = {
    open: [Clock, "dim"],
    ok: [Check, "ok"],
    failed: [X, "bad"],
    denied: [Ban, "dim"],
    cancelled: [Ban, "dim"],
    timed_out: [Clock, "bad"],
    unknown: [CircleAlert, "warn"],
    interrupted: [CircleAlert, "warn"],
    needs_sign_in: [KeyRound, "warn"],
  } as const;
  const [Icon, tone] = $derived(LOOKS[outcome]);
</script>

{#if running}
  <span class="row spinning"><LoaderCircle color="var(--accent)" /></span>
{:else}
  <Icon class={tone} role="img" aria-label={t.chat.outcomes[outcome]} />
{/if}

<style>
  /* Few frames, as the window may be drawn without a graphics card. */
  @media (prefers-reduced-motion: no-preference) {
    .spinning {
      animation: spin 1s steps(8) infinite;
    }
  }
  @keyframes spin {
    to {
      transform: rotate(1turn);
    }
  }
</style>
