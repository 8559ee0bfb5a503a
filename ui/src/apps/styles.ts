// Berth's colours and type, under the names that views know.

import type { McpUiStyles } from "@modelcontextprotocol/ext-apps/app-bridge";

const OWN_NAMES: Partial<McpUiStyles> = {
  "--color-background-primary": "--page",
  "--color-background-secondary": "--side",
  "--color-background-tertiary": "--sunk",
  "--color-background-inverse": "--text",
  "--color-background-info": "--tint",
  "--color-background-danger": "--bad-tint",
  "--color-background-success": "--ok-tint",
  "--color-background-warning": "--warn-tint",
  "--color-text-primary": "--text",
  "--color-text-secondary": "--dim",
  "--color-text-tertiary": "--dim",
  "--color-text-inverse": "--page",
  "--color-text-info": "--accent",
  "--color-text-danger": "--bad",
  "--color-text-success": "--ok",
  "--color-text-warning": "--warn",
  "--color-border-primary": "--line",
  "--color-border-secondary": "--line",
  "--color-ring-primary": "--accent",
};

/** Colours are given as the theme in force resolves them, since a view need not declare a colour scheme. */
export function currentStyles(): McpUiStyles {
  const sample = document.body.appendChild(document.createElement("span"));
  const style = getComputedStyle(sample);
  const colours = Object.entries(OWN_NAMES).map(([name, own]) => {
    sample.style.color = `var(${own})`;
    return [name, style.color];
  });
  const fonts = { "--font-sans": style.fontFamily, "--font-mono": style.getPropertyValue("--mono") };
  sample.remove();
  return { ...Object.fromEntries(colours), ...fonts };
}
