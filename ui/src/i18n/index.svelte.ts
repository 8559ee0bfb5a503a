import type { Language, Problem } from "../backend";
import { spellOut } from "../widgets/unseen";
import { en } from "./en";

export type Dictionary = typeof en;

/** The strings of the language in use. */
export const t: Dictionary = $state({ ...en });

let latest: Language;

export async function useLanguage(language: Language): Promise<void> {
  latest = language;
  const chinese = language === "system" ? navigator.language.startsWith("zh") : language === "zh";
  const dictionary = chinese ? (await import("./zh")).zh : en;
  if (latest !== language) return;
  Object.assign(t, dictionary);
  document.documentElement.lang = dictionary.locale;
}

/** A name in the sentence could otherwise turn the rest of it backwards. */
export function explain(problem: Problem): string {
  return spellOut(t.problem(problem));
}
