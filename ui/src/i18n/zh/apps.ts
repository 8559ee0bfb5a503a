import type { Dictionary } from "../index.svelte";

export const apps: Dictionary["apps"] = {};
