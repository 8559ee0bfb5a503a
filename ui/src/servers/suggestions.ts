// Servers that take one click to add.

import type { ServerDraft } from "../backend";
import { app } from "../state/app.svelte";

const SUGGESTIONS = [
  { name: "docs-langchain", url: "https://docs.langchain.com/mcp", signIn: false },
  { name: "reference-langchain", url: "https://reference.langchain.com/mcp", signIn: false },
  { name: "langsmith", url: "https://api.smith.langchain.com/mcp", signIn: true },
  { name: "linear", url: "https://mcp.linear.app/mcp", signIn: true },
] as const;

export type Suggestion = (typeof SUGGESTIONS)[number];

/** Those that the user does not have yet. */
export const suggestions = () => SUGGESTIONS.filter(({ name }) => !app.project.servers.some(({ id }) => id === name));

export function draftOf({ name, url, signIn }: Suggestion): ServerDraft {
  return { name, entry: signIn ? { type: "http", url, auth: "oauth" } : { type: "http", url }, secrets: [] };
}
