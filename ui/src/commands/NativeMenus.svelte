<script lang="ts">
  import { onDestroy } from "svelte";
  import { onMenuChoice, setMenus, type MenuGroup } from "../backend/native";
  import { t } from "../i18n/index.svelte";
  import { mac } from "../shell/shortcuts";
  import { report } from "../state/notices.svelte";
  import { commands, runCommand } from "./commands";
  import { menus } from "./menus";

  const system = mac ? "mac" : navigator.userAgent.includes("Windows") ? "windows" : "linux";

  // As text, so that the menus are made again only when they differ.
  const layout = $derived(JSON.stringify(menus(system, commands(), t.history)));
  $effect(() => {
    setMenus(JSON.parse(layout) as MenuGroup[]).catch(report);
  });

  const listening = onMenuChoice((chosen) => runCommand((_, id) => id === chosen));
  onDestroy(() => {
    listening.then((stop) => stop()).catch(report);
    setMenus([]).catch(report);
  });
</script>
