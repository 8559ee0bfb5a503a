import type { ProviderDraft, ProviderView } from "../backend";
import { t } from "../i18n/index.svelte";

/** A model's own name may hold colons, as Ollama's do. */
export function splitModel(name: string): { provider: string; model: string } {
  const colon = name.indexOf(":");
  return { provider: name.slice(0, Math.max(colon, 0)), model: name.slice(colon + 1) };
}

/** The provider as it is saved. */
export const unchanged = (id: string): ProviderDraft => ({ id, base_url: null, api: null, key: null });

export function describeKey({ key }: ProviderView): string {
  if (key.type === "variable") return t.models.keyIn(key.name);
  return key.type === "saved" ? t.models.keySaved(t.common.stores[key.store]) : "";
}
