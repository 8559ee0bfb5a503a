// What `@` and `/` offer. A source is loaded when its mark is first typed.

import type { Unsent } from "./unsent.svelte";

export interface Suggestion {
  label: string;
  hint?: string;
  /** Takes the place of the mark and the letters after it, which are otherwise removed. */
  insert?: string;
  /** It may change `unsent.text` or call `unsent.attach`. A rejection is reported. */
  choose: (unsent: Unsent) => unknown;
}

export interface Source {
  /** `typed` is what follows the mark. A slow source holds up no other, and one that fails is reported. */
  suggest: (typed: string) => Suggestion[] | Promise<Suggestion[]>;
}

export type Mark = "@" | "/";

/** In the order in which their suggestions are listed. */
export const sources: Record<Mark, (() => Promise<Source>)[]> = {
  "@": [() => import("./project-files"), async () => (await import("../extras/suggestions")).resources],
  "/": [() => import("./commands"), async () => (await import("../extras/suggestions")).prompts],
};
