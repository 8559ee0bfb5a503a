// Resources and prompts in one form, since both are picked, filled in and fetched.

import { query, type Library, type PromptArgument, type ServerView, type ToolOutput } from "../backend";
import { t } from "../i18n/index.svelte";
import { expandTemplate, templateArguments } from "./uri-template";

export type Kind = keyof Library;
export type Values = Record<string, string>;

export interface Entry {
  server: string;
  kind: Kind;
  /** A prompt's name, or a resource's address or template. */
  name: string;
  title: string;
  description: string;
  arguments: PromptArgument[];
}

/** The tabs for a server's page: only those that have something to show. */
export function libraryTabs({ library }: ServerView): Record<string, string> {
  const kinds = (["resources", "prompts"] as const).filter((kind) => library[kind] > 0);
  return Object.fromEntries(kinds.map((kind) => [kind, `${t.extras.kinds[kind]} ${library[kind]}`]));
}

/** Those of one server or of all, as last listed. No server is started. */
export async function loadEntries(kind: Kind, only: string | null): Promise<Entry[]> {
  const libraries = await query("libraries", { type: "libraries", server: only });
  return Object.entries(libraries).flatMap(([server, library]): Entry[] =>
    kind === "prompts"
      ? library.prompts.map((prompt) => ({ server, kind, ...prompt }))
      : library.resources.map(({ uri, is_template, title, description }) => ({
          server,
          kind,
          name: uri,
          title,
          description,
          arguments: is_template ? templateArguments(uri) : [],
        })),
  );
}

/** Those that hold every word. */
export function matching(entries: Entry[], typed: string): Entry[] {
  const words = typed.toLowerCase().split(/\s+/);
  return entries.filter(({ server, name, title, description }) => {
    const text = `${server}:${name} ${title} ${description}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export const uriOf = (entry: Entry, values: Values) =>
  entry.arguments.length > 0 ? expandTemplate(entry.name, values) : entry.name;

export function fetchEntry(entry: Entry, values: Values): Promise<ToolOutput> {
  const { server, kind, name } = entry;
  return query(
    "output",
    kind === "prompts"
      ? { type: "get_prompt", server, name, arguments: values }
      : { type: "read_resource", server, uri: uriOf(entry, values) },
  );
}

export function complete({ server, kind, name }: Entry, argument: string, values: Values): Promise<string[]> {
  const of = kind === "prompts" ? ({ type: "prompt", name } as const) : ({ type: "template", uri: name } as const);
  return query("names", { type: "complete_argument", server, of, argument, arguments: values });
}
