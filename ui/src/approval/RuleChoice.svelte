<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Condition, NewRule, Reach } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { describeCondition } from "../rules/describe";
  import { app } from "../state/app.svelte";
  import { focus, submitting } from "../widgets/forms";

  const { conditions, onsave, cancel }: { conditions: Condition[]; onsave: (rule: NewRule) => void; cancel: Snippet } =
    $props();
  const id = $props.id();

  const reaches: Reach[] = app.folder === null ? ["chat", "everywhere"] : ["chat", "project", "everywhere"];
  let reach = $state<Reach>(app.folder === null ? "chat" : "project");
  let chosen = $state(0);
  let most = $state<number | null>(null);

  const save = () => onsave({ reach, condition: conditions[chosen] ?? null, max_per_turn: most });
</script>

<form class="stack" onsubmit={submitting(save)}>
  <div class="labelled" role="radiogroup" aria-labelledby={id}>
    <span {id}>{t.rules.condition}</span>
    {#each [...conditions, null] as condition, index (index)}
      <label class="row">
        <input type="radio" name={id} value={index} bind:group={chosen} {@attach index === 0 && focus} />
        <span class="wrap">{describeCondition(condition)}</span>
      </label>
    {/each}
  </div>
  <div class="row">
    <label class="labelled grow">
      <span>{t.rules.reach}</span>
      <select class="field" bind:value={reach}>
        {#each reaches as value (value)}<option {value}>{t.rules.reaches[value]}</option>{/each}
      </select>
    </label>
    <label class="labelled grow">
      <span>{t.rules.maxPerTurn}</span>
      <input class="field" type="number" min="1" max="100000" placeholder={t.rules.noLimit} bind:value={most} />
    </label>
  </div>
  <div class="row"><button class="button primary">{t.approval.allowAndSave}</button>{@render cancel()}</div>
</form>

<style>
  form {
    padding-top: 10px;
    border-top: 1px solid var(--line);
  }
</style>
