<script lang="ts">
  import { t } from "../i18n/index.svelte";
  import { app, changeSettings } from "../state/app.svelte";
  import ChoiceSetting from "./ChoiceSetting.svelte";

  // Each language is named in itself, so that it can be found from the other.
  const languages = $derived({ system: t.settings.themes.system, en: "English", zh: "简体中文" });
</script>

<div class="card divided">
  <ChoiceSetting
    label={t.settings.theme}
    value={app.settings.theme}
    choices={t.settings.themes}
    save={(theme) => changeSettings({ theme })}
  />
  <ChoiceSetting
    label={t.settings.textSize}
    value={app.settings.text_size}
    choices={t.settings.textSizes}
    save={(text_size) => changeSettings({ text_size })}
  />
  <ChoiceSetting
    label={t.settings.language}
    value={app.settings.language}
    choices={languages}
    save={(language) => changeSettings({ language })}
  />
</div>
