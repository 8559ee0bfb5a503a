import { saveExport } from "../backend";
import { t } from "../i18n/index.svelte";
import { app } from "../state/app.svelte";
import { view } from "../state/view.svelte";
import { retry } from "./branches";
import type { Suggestion } from "./sources";

export function suggest(typed: string): Suggestion[] {
  const { conversation, turn } = app;
  const words = t.compose.commands;
  const commands: Suggestion[] = [
    { label: "/new", hint: words.new, choose: () => view.showChat(null) },
    { label: "/mcp", hint: words.mcp, choose: () => view.showServers() },
    { label: "/model", hint: words.model, choose: () => view.showSettings("models") },
    { label: "/settings", hint: words.settings, choose: () => view.showSettings() },
  ];
  if (conversation !== null) {
    if (!turn) commands.push({ label: "/retry", hint: words.retry, choose: () => retry(Infinity) });
    commands.push(
      { label: "/trace", hint: words.trace, choose: () => (view.tracing = true) },
      { label: "/export", hint: words.export, choose: () => saveExport(conversation, "markdown") },
    );
  }
  return commands.filter(({ label }) => label.startsWith(`/${typed.toLowerCase()}`));
}
