<script lang="ts">
  import type { Rule } from "../backend";
  import { dotted, fileName } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { act } from "../state/notices.svelte";
  import { describeCondition } from "./describe";

  const TONES = { allow: "ok", ask: "warn", deny: "bad" };

  function reach({ conversation, project }: Rule): string {
    if (conversation !== null) return t.rules.inChat(app.conversations.find(({ id }) => id === conversation)?.title);
    return project === null ? t.rules.reaches.everywhere : t.rules.inProject(fileName(project));
  }
</script>

<div class="card divided" role="list" aria-label={t.rules.title}>
  {#each app.rules as rule (rule.id)}
    <div class="row" role="listitem" data-server={rule.server}>
      <div class="grow">
        <div class="row wrapping">
          <span class="tag {TONES[rule.effect]}">{t.tools.choices[rule.effect]}</span>
          <b>{rule.server ?? t.rules.builtIn}</b>
          {#if rule.tool}<code class="wrap">{rule.tool}</code>{:else}<span>{t.rules.everyTool}</span>{/if}
        </div>
        <p class="small dim wrap">
          {dotted(
            reach(rule),
            describeCondition(rule.condition),
            rule.max_per_turn !== null && t.rules.atMost(rule.max_per_turn),
          )}
        </p>
      </div>
      <button class="button flat" onclick={() => act({ type: "remove_rule", id: rule.id })}>{t.common.remove}</button>
    </div>
  {:else}
    <p class="row dim" role="listitem">{t.rules.none}</p>
  {/each}
</div>
