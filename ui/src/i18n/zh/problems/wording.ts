/** For each code, a function from that code's own parameters to a sentence. */
export type Wording<Causes extends { code: string }> = {
  [Cause in Causes as Cause["code"]]: (params: Cause) => string;
};
