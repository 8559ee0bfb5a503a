<script lang="ts">
  import FileDiff from "@lucide/svelte/icons/file-diff";
  import { t } from "../i18n/index.svelte";
  import Empty from "../widgets/Empty.svelte";
  import Failure from "../widgets/Failure.svelte";
  import Loading from "../widgets/Loading.svelte";
  import { changes } from "./changes.svelte";
  import ChangeSetCard from "./ChangeSetCard.svelte";
</script>

<section class="scroll" aria-label={t.changes.title}>
  {#if changes.sets?.length === 0 && !changes.problem}
    <Empty icon={FileDiff} title={t.changes.none} hint={t.changes.noneHint} />
  {:else if changes.sets}
    <div class="column stack loose">
      <Failure problem={changes.problem} />
      {#each changes.sets as set (set.id)}<ChangeSetCard {set} />{/each}
      <p class="small dim">{t.changes.limits}</p>
    </div>
  {:else}
    <div class="column"><Loading /></div>
  {/if}
</section>

<style>
  section {
    display: flex;
    align-items: flex-start;
  }
  .column {
    padding-block: 14px;
  }
</style>
