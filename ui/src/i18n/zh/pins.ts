import type { Dictionary } from "../index.svelte";

export const pins: Dictionary["pins"] = {};
