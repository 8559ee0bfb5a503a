<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { onProblem } from "../backend";
  import { explain, t } from "../i18n/index.svelte";
  import { notices, report } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import Callout from "../widgets/Callout.svelte";

  onProblem(report).catch(report);
  // It is about what was being done, and would cover the controls of the next page.
  $effect(() => {
    void view.page;
    return () => (notices.problem = null);
  });
</script>

{#if notices.problem}
  <div class="notice">
    <Callout text={explain(notices.problem)}>
      <button class="button flat square compact" aria-label={t.common.dismiss} onclick={() => (notices.problem = null)}>
        <X />
      </button>
    </Callout>
  </div>
{/if}

<style>
  .notice {
    position: fixed;
    top: 60px;
    right: 20px;
    z-index: 2;
    max-width: 440px;
    border-radius: 10px;
    box-shadow: 0 8px 28px #0003;
  }
</style>
