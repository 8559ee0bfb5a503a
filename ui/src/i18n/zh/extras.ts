import type { Dictionary } from "../index.svelte";

export const extras: Dictionary["extras"] = {};
