<script lang="ts">
  import type { Limits } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app, changeSettings } from "../state/app.svelte";
  import NumberSetting from "./NumberSetting.svelte";

  const names = Object.keys(t.settings.limits) as (keyof Limits)[];
</script>

<p class="dim">{t.settings.limitsLead}</p>
<div class="card divided">
  {#each names as name (name)}
    <NumberSetting
      {...t.settings.limits[name]}
      {...name === "cost_usd" ? { min: 0.001, step: "any" } : {}}
      value={app.settings.limits[name]}
      placeholder={name === "steps" || name === "call_seconds" ? undefined : t.rules.noLimit}
      save={(value) => changeSettings({ limits: { [name]: value } })}
    />
  {/each}
</div>
