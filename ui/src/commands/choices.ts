// What the palette offers for a text.

import type { ExcerptPart, SearchHit } from "../backend";
import { dayOf } from "../history/day";
import { dotted, fileName } from "../i18n/format";
import { t } from "../i18n/index.svelte";
import { shortcutLabel } from "../shell/shortcuts";
import { app } from "../state/app.svelte";
import { act } from "../state/notices.svelte";
import { view } from "../state/view.svelte";
import { commands, type Command } from "./commands";

export interface Choice {
  key: string;
  group: "commands" | "projects" | "chats" | "messages";
  label: ExcerptPart[];
  /** Shown at the end of the line. */
  aside?: string;
  /** Shown under it. */
  source?: string;
  run: () => unknown;
}

const plain = (text: string) => [{ text, matched: false }];

/** Commands and recent projects that have every typed word. */
export function localChoices(typed: string): Choice[] {
  const words = typed.toLowerCase().split(/\s+/);
  const matches = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const choices: Choice[] = [];
  for (const [key, { label, shortcut, run }] of Object.entries<Command>(commands())) {
    if (!run || key === "search" || !matches(label)) continue;
    choices.push({ key, group: "commands", label: plain(label), aside: shortcut && shortcutLabel(shortcut), run });
  }
  for (const { folder, name, short_path } of app.recentProjects) {
    if (folder === app.folder || !matches(name)) continue;
    const run = () => act({ type: "open_project", folder });
    choices.push({ key: folder, group: "projects", label: plain(name), aside: short_path, run });
  }
  return choices;
}

export function hitChoice({ conversation: { id, title, project }, item, at_ms, excerpt }: SearchHit): Choice {
  const elsewhere = project !== app.folder && (project === null ? t.shell.noProject : fileName(project));
  const common = { key: `${id} ${item}`, label: excerpt, run: () => view.goTo(id, item) };
  if (item === null) return { ...common, group: "chats", aside: dotted(elsewhere, dayOf(at_ms)) };
  return { ...common, group: "messages", source: dotted(elsewhere, dayOf(at_ms), title) };
}
