// Every command, once. The palette, the shortcuts and the native menus are all made from this list.

import { pickFolder, type ConversationSummary } from "../backend";
import { quit } from "../backend/native";
import { history } from "../history/actions.svelte";
import { t } from "../i18n/index.svelte";
import { mac } from "../shell/shortcuts";
import { app, changeSettings } from "../state/app.svelte";
import { act, report } from "../state/notices.svelte";
import { view } from "../state/view.svelte";

export interface Command {
  label: string;
  shortcut?: string;
  /** Absent while there is nothing for it to act on. */
  run?: () => unknown;
}

export type CommandId = keyof ReturnType<typeof commands>;

/** The commands as they stand now, in the palette's order. */
export function commands() {
  const words = t.history.commands;
  const index = app.conversations.findIndex(({ id }) => id === app.conversation);
  const shown = app.conversations[index];
  const onShown = (run: (summary: ConversationSummary) => unknown) => shown && (() => run(shown));
  const open = (summary?: ConversationSummary) => summary && (() => view.showChat(summary.id));
  const waiting = app.questions.find(({ conversation }) => conversation !== app.conversation) ?? app.questions[0];
  const deleted = history.deleted.at(-1);
  const setting = (name: string, value: string, change: Parameters<typeof changeSettings>[0]) => ({
    label: words.choice(name, value),
    run: () => changeSettings(change),
  });
  const { theme, themes, language } = t.settings;

  return {
    newChat: { label: t.shell.newChat, shortcut: "Mod+N", run: () => view.showChat(null) },
    waiting: { label: words.waiting, shortcut: "Mod+J", run: waiting && (() => view.goTo(waiting.conversation)) },
    restore: { label: words.restore, run: deleted && (() => history.restore(deleted)) },
    openFolder: { label: t.shell.openFolder, shortcut: "Mod+O", run: () => pickFolder().catch(report) },
    servers: { label: t.servers.title, shortcut: "Mod+Shift+M", run: () => view.showServers() },
    settings: { label: t.shell.settings, shortcut: "Mod+,", run: () => view.showSettings() },
    search: { label: words.search, shortcut: "Mod+K", run: () => (view.searching = !view.searching) },
    composer: { label: words.composer, shortcut: "Mod+L", run: () => view.showComposer() },
    previous: { label: words.previous, shortcut: "Mod+[", run: open(app.conversations[index - 1]) },
    next: { label: words.next, shortcut: "Mod+]", run: open(app.conversations[index + 1]) },
    stop: {
      label: words.stop,
      shortcut: "Mod+.",
      run: shown && shown.id in app.turns ? () => act({ type: "stop", conversation: shown.id }) : undefined,
    },
    rename: { label: words.rename, shortcut: "F2", run: onShown(({ id }) => (history.renaming = id)) },
    pin: { label: shown?.pinned ? words.unpin : words.pin, run: onShown((chat) => history.togglePin(chat)) },
    exportMarkdown: { label: t.history.exportMarkdown, run: onShown((chat) => history.export(chat, "markdown")) },
    exportJson: { label: t.history.exportJson, run: onShown((chat) => history.export(chat, "json")) },
    delete: { label: words.delete, run: onShown((chat) => history.delete(chat)) },
    closeProject: {
      label: t.shell.closeProject,
      run: app.folder === null ? undefined : () => act({ type: "close_project" }),
    },
    light: setting(theme, themes.light, { theme: "light" }),
    dark: setting(theme, themes.dark, { theme: "dark" }),
    systemTheme: setting(theme, themes.system, { theme: "system" }),
    english: setting(language, "English", { language: "en" }),
    chinese: setting(language, "简体中文", { language: "zh" }),
    menuBar: {
      label: app.settings.menu_bar ? words.hideMenuBar : words.showMenuBar,
      shortcut: "Mod+Shift+B",
      run: mac ? undefined : () => changeSettings({ menu_bar: !app.settings.menu_bar }),
    },
    quit: { label: t.history.roles.quit, shortcut: "Mod+Q", run: () => quit().catch(report) },
  } satisfies Record<string, Command>;
}

/** Runs the command that `picks` picks, and tells whether there was one. A dialog keeps the keyboard to itself. */
export function runCommand(picks: (command: Command, id: string) => boolean): boolean {
  const [id, command] = Object.entries<Command>(commands()).find(([id, command]) => picks(command, id)) ?? [];
  if (!command?.run || (id !== "quit" && document.querySelector("dialog[open]:not([data-palette])"))) return false;
  if (id !== "search") view.searching = false;
  command.run();
  return true;
}
