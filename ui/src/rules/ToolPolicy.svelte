<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import type { Effect, ServerView, ToolView } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { app, changeSettings } from "../state/app.svelte";
  import { act } from "../state/notices.svelte";
  import { view } from "../state/view.svelte";
  import Menu from "../widgets/Menu.svelte";
  import MenuItem from "../widgets/MenuItem.svelte";
  import { spellOut } from "../widgets/unseen";
  import { isUnlimited, overallEffect, plainRule, rulesFor } from "./policy";

  const { server, tool }: { server: ServerView; tool: ToolView } = $props();

  const rules = $derived(rulesFor(app.rules, server, tool.name, app.folder));
  // The menu replaces only the rule that it would itself make.
  const own = $derived(rules.filter((rule) => rule.tool !== null && rule.project === app.folder && isUnlimited(rule)));
  const limited = $derived(rules.filter((rule) => !isUnlimited(rule)).length);
  const usual = $derived(tool.read_only ? "free" : app.settings.approval_mode === "auto" ? "auto" : "ask");
  const policy = $derived(t.tools.policies[overallEffect(rules) ?? usual]);
  const pinned = $derived(app.settings.pinned_tools.includes(tool.exposed_name));

  async function choose(effect: Effect | "usual") {
    const replaced = own;
    if (
      effect !== "usual" &&
      !(await act({ type: "add_rule", rule: plainRule(effect, server.id, tool.name, app.folder) }))
    )
      return;
    for (const { id } of replaced) await act({ type: "remove_rule", id });
  }

  function togglePin() {
    const others = app.settings.pinned_tools.filter((name) => name !== tool.exposed_name);
    changeSettings({ pinned_tools: pinned ? others : [...others, tool.exposed_name] });
  }
</script>

<Menu label={t.tools.policy(spellOut(tool.name))} class="button flat compact" align="end">
  {#snippet trigger()}{limited > 0 ? t.tools.withRules(policy, limited) : policy}<ChevronDown />{/snippet}
  <div class="caption">{t.rules.reaches[app.folder === null ? "everywhere" : "project"]}</div>
  {#each ["usual", "allow", "ask", "deny"] as const as choice (choice)}
    {const checked = $derived(choice === (overallEffect(own) ?? "usual"))}
    <MenuItem label={t.tools.choices[choice]} {checked} onclick={() => checked || choose(choice)} />
  {/each}
  <hr />
  <MenuItem label={pinned ? t.tools.unpin : t.tools.pin} hint={t.tools.pinHint} onclick={togglePin} />
  <MenuItem label={t.tools.manageRules} onclick={() => view.showSettings("approvals")} />
</Menu>
