import type { Cause, Problem } from "../../../backend";
import { config } from "./config";
import { model } from "./model";
import { server } from "./server";
import { signIn } from "./sign-in";
import type { Wording } from "./wording";

const wordings: Wording<Cause> = { ...config, ...model, ...server, ...signIn };

/** A code with no wording here, such as a retired one in an old conversation, is shown in English. */
export function problem({ code, params, message }: Problem): string {
  const word = wordings[code as Cause["code"]] as ((params: Problem["params"]) => string) | undefined;
  return word ? word(params) : message;
}
