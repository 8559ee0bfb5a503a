// The layout of the native menus.

import type { MenuEntry, MenuGroup } from "../backend/native";
import type { Dictionary } from "../i18n/index.svelte";
import type { Command, CommandId } from "./commands";

export type System = "mac" | "windows" | "linux";
type Words = Pick<Dictionary["history"], "menus" | "roles">;

export function menus(system: System, commands: Record<CommandId, Command>, words: Words): MenuGroup[] {
  const own = (...ids: CommandId[]): MenuEntry[] =>
    ids.map((id) => {
      const { label, shortcut, run } = commands[id];
      return { type: "command", id, label, accelerator: shortcut?.replace("Mod", "CmdOrCtrl"), enabled: !!run };
    });
  const systems = (...roles: (keyof Words["roles"])[]): MenuEntry[] =>
    roles.map((role) => ({ type: "system", role, label: words.roles[role] }));
  const group = (id: keyof Words["menus"] | "app", ...sections: MenuEntry[][]): MenuGroup => ({
    id,
    label: id === "app" ? "Berth" : words.menus[id],
    entries: sections.flatMap((section): MenuEntry[] => [{ type: "separator" }, ...section]).slice(1),
  });

  const file = [own("newChat", "openFolder", "closeProject"), own("exportMarkdown", "exportJson")];
  const view = [own("search", "servers"), own("light", "dark", "systemTheme")];
  // On macOS a text field has these shortcuts only if this menu does.
  const edit = group("edit", systems("undo", "redo"), systems("cut", "copy", "paste", "selectAll"));
  const chat = group(
    "chat",
    own("composer", "stop"),
    own("previous", "next", "waiting"),
    own("rename", "pin", "delete", "restore"),
  );

  if (system === "mac") {
    const hiding = systems("hide", "hideOthers", "showAll");
    return [
      group("app", systems("about"), own("settings"), systems("services"), hiding, systems("quit")),
      group("file", ...file, systems("closeWindow")),
      edit,
      group("view", ...view, systems("fullScreen")),
      chat,
      group("window", systems("minimize", "zoom"), systems("bringAllToFront")),
    ];
  }
  return [
    group("file", ...file, own("settings"), own("quit")),
    // On Linux the system's editing items would have to fake key presses, which Wayland forbids.
    ...(system === "windows" ? [edit] : []),
    group("view", ...view, own("menuBar")),
    chat,
    group("help", systems("about")),
  ];
}
