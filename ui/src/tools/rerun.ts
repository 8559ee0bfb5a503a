// A past call on its way to its tool's form.

import type { JsonObject } from "./json";

export const rerun: { call: { server: string; tool: string; values: JsonObject } | null } = { call: null };
