import type { Dictionary } from "../index.svelte";

export const editing: Dictionary["editing"] = {};
