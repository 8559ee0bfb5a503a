import type { Problem } from "../../../backend";

/** For each code, a function from that code's own parameters to a sentence. `word` words a problem inside it. */
export type Wording<Causes extends { code: string }> = {
  [Cause in Causes as Cause["code"]]: (params: Cause, word: (inner: Problem) => string) => string;
};
