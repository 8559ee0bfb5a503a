<script lang="ts">
  import { explain, t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import { view } from "../state/view.svelte";
  import Callout from "../widgets/Callout.svelte";
  import { focus } from "../widgets/forms";
  import Tabs from "../widgets/Tabs.svelte";
  import ApprovalSettings from "./ApprovalSettings.svelte";
  import GeneralSettings from "./GeneralSettings.svelte";
  import LimitSettings from "./LimitSettings.svelte";
  import ModelSettings from "./ModelSettings.svelte";
  import SignInSettings from "./SignInSettings.svelte";
  import TrustSettings from "./TrustSettings.svelte";

  const SECTIONS = {
    models: ModelSettings,
    approvals: ApprovalSettings,
    limits: LimitSettings,
    trust: TrustSettings,
    signIns: SignInSettings,
    general: GeneralSettings,
  };
  const Section = $derived(SECTIONS[view.settingsSection]);
</script>

<header class="page-header row"><h1 tabindex="-1" {@attach focus}>{t.shell.settings}</h1></header>
<div class="scroll">
  <div class="column stack loose">
    {#each app.problems as problem, index (index)}<Callout tone="warn" text={explain(problem)} />{/each}
    <Tabs tabs={t.settings.sections} bind:current={view.settingsSection}><Section /></Tabs>
  </div>
</div>

<style>
  .column {
    gap: 18px;
    padding-block: 12px 32px;
  }
</style>
