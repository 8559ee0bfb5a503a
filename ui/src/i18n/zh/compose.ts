import type { Dictionary } from "../index.svelte";

export const compose: Dictionary["compose"] = {};
