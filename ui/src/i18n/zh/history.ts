import type { Dictionary } from "../index.svelte";

export const history: Dictionary["history"] = {};
