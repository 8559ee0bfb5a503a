import type { Dictionary } from "../index.svelte";

export const changes: Dictionary["changes"] = {};
