import js from "@eslint/js";
import svelte from "eslint-plugin-svelte";
import globals from "globals";
import typescript from "typescript-eslint";

// Paths are relative to the repository's root, whose eslint.config.js loads this file.
export default [
  { ignores: ["target", "gen", "ui/dist", "**/.venv", "**/venv"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  ...svelte.configs.recommended,
  { ignores: ["ui/src/**"], languageOptions: { globals: globals.node } },
  { files: ["ui/src/**", "tests/bench/page.js"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  { files: ["**/*.svelte", "**/*.svelte.ts"], languageOptions: { parserOptions: { parser: typescript.parser } } },
  {
    files: ["ui/src/**"],
    ignores: ["ui/src/backend/**"],
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ group: ["@tauri-apps/*"], message: "Go through backend/." }] }],
    },
  },
];
