<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import ProviderForm from "../models/ProviderForm.svelte";
  import { splitModel } from "../models/providers";
  import { app, changeSettings } from "../state/app.svelte";
  import Failure from "../widgets/Failure.svelte";
  import ChoiceSetting from "./ChoiceSetting.svelte";
  import NumberSetting from "./NumberSetting.svelte";

  let chosen = $state(
    app.models.current ? splitModel(app.models.current).provider : (app.models.providers[0]?.id ?? ""),
  );
</script>

{#if app.models.current}
  <p class="dim">{t.settings.inUse} <code>{app.models.current}</code></p>
  <Failure problem={app.models.problem} />
{/if}
<div class="card padded"><ProviderForm bind:chosen /></div>
<div class="card divided">
  <ChoiceSetting
    label={t.settings.effort}
    value={app.settings.reasoning_effort ?? "usual"}
    choices={t.settings.efforts}
    save={(effort) => changeSettings({ reasoning_effort: effort === "usual" ? null : effort })}
  />
  <NumberSetting
    label={t.settings.temperature}
    value={app.settings.temperature}
    placeholder={t.settings.efforts.usual}
    min={0}
    max={2}
    step="any"
    save={(temperature) => changeSettings({ temperature })}
  />
  <NumberSetting
    label={t.settings.context}
    hint={t.settings.contextHint}
    value={app.settings.context_tokens}
    placeholder={t.settings.efforts.usual}
    min={1000}
    save={(context_tokens) => changeSettings({ context_tokens })}
  />
</div>

<style>
  code {
    color: var(--text);
  }
</style>
