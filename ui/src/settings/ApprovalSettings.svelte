<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import RuleDialog from "../rules/RuleDialog.svelte";
  import RuleList from "../rules/RuleList.svelte";
  import { app, changeSettings } from "../state/app.svelte";
  import { verbatim } from "../widgets/forms";
  import ChoiceSetting from "./ChoiceSetting.svelte";
  import Setting from "./Setting.svelte";

  let adding = $state(false);
  const mode = $derived(app.settings.approval_mode);
</script>

<div class="card divided">
  <ChoiceSetting
    label={t.chat.mode}
    hint={t.chat.modeHints[mode]}
    value={mode}
    choices={t.chat.modes}
    save={(approval_mode) => changeSettings({ approval_mode })}
  />
  <Setting label={t.settings.classifier} hint={t.settings.classifierHint}>
    {#snippet children(labelled)}
      <input
        class="field"
        value={app.settings.classifier_model}
        placeholder={t.settings.sameModel}
        onchange={(event) => changeSettings({ classifier_model: event.currentTarget.value.trim() || null })}
        {...labelled}
        {...verbatim}
      />
    {/snippet}
  </Setting>
</div>
<div class="row">
  <div class="grow">
    <h2>{t.rules.title}</h2>
    <p class="small dim">{t.rules.lead}</p>
  </div>
  <button class="button" onclick={() => (adding = true)}>{t.rules.add}</button>
</div>
<RuleList />
{#if adding}<RuleDialog onclose={() => (adding = false)} />{/if}
