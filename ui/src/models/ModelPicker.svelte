<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import { t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import Menu from "../widgets/Menu.svelte";
  import ModelChoices from "./ModelChoices.svelte";
  import { splitModel } from "./providers";
</script>

<Menu label={t.models.choose} role="dialog">
  {#snippet trigger()}
    <span class="cut">{app.models.current ? splitModel(app.models.current).model : t.models.choose}</span><ChevronDown
    />
  {/snippet}
  <ModelChoices />
</Menu>

<style>
  span {
    max-width: min(220px, 18vw);
  }
</style>
