// Resources for `@` and prompts for `/`. They come from the cached lists, so typing starts no server.

import { mount, unmount } from "svelte";
import type { Attachment, ToolOutput } from "../backend";
import type { Source } from "../chat/sources";
import type { Unsent } from "../chat/unsent.svelte";
import { dotted, formatJson } from "../i18n/format";
import { app } from "../state/app.svelte";
import FillDialog from "./FillDialog.svelte";
import { fetchEntry, loadEntries, matching, uriOf, type Entry, type Kind, type Values } from "./library";

const MOST_SUGGESTED = 20;
/** A longer prompt is attached, as it would swamp the field. */
const MOST_TYPED = 20_000;

function add(unsent: Unsent, entry: Entry, values: Values, { parts }: ToolOutput): void {
  const isPrompt = entry.kind === "prompts";
  const name = `${entry.title} (${entry.server}:${isPrompt ? entry.name : uriOf(entry, values)})`;
  const attachments = parts.flatMap((part): Attachment[] => {
    if (part.type === "image") return [{ ...part, name }];
    const text = part.type === "text" ? part.text : formatJson(part.value);
    if (!isPrompt || text.length > MOST_TYPED) return [{ type: "text", name, text }];
    unsent.restore({ text, attachments: [] });
    return [];
  });
  // A resource may be empty, and the model should then be told so.
  if (!isPrompt && parts.length === 0) attachments.push({ type: "text", name, text: "" });
  unsent.attachments = [...unsent.attachments, ...attachments];
}

function choose(entry: Entry, unsent: Unsent): void {
  if (entry.arguments.length === 0) {
    // Sending waits for what is being attached.
    unsent.attach(fetchEntry(entry, {}).then((output) => (add(unsent, entry, {}, output), [])));
    return;
  }
  const close = (): Promise<void> => unmount(dialog);
  const use = (values: Values, output: ToolOutput) => add(unsent, entry, values, output);
  const dialog = mount(FillDialog, { target: document.body, props: { entry, use, close } });
}

function sourceOf(kind: Kind): Source {
  let kept: { edition: string; entries: Promise<Entry[]> } | undefined;
  return {
    async suggest(typed) {
      const offering = app.project.servers.filter(({ library }) => library[kind] > 0);
      if (offering.length === 0) return [];
      const edition = JSON.stringify([app.folder, offering.map((one) => [one.fingerprint, one.status, one.library])]);
      if (kept?.edition !== edition) kept = { edition, entries: loadEntries(kind, null) };
      const entries = await kept.entries.catch((error: unknown) => {
        kept = undefined;
        throw error;
      });
      const found = matching(entries, typed).slice(0, MOST_SUGGESTED);
      return found.map((entry) => ({
        label: kind === "prompts" ? `/${entry.server}:${entry.name}` : entry.title,
        hint: kind === "prompts" ? entry.description || entry.title : dotted(entry.server, entry.name),
        choose: (unsent) => choose(entry, unsent),
      }));
    },
  };
}

export const resources = sourceOf("resources");
export const prompts = sourceOf("prompts");
