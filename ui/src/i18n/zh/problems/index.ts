import type { Cause, Problem } from "../../../backend";
import { agent } from "./agent";
import { config } from "./config";
import { apps } from "./apps";
import { changes } from "./changes";
import { compose } from "./compose";
import { editing } from "./editing";
import { extras } from "./extras";
import { history } from "./history";
import { pins } from "./pins";
import { host } from "./host";
import { model } from "./model";
import { server } from "./server";
import { signIn } from "./sign-in";
import type { Wording } from "./wording";

const wordings: Wording<Cause> = {
  ...agent,
  ...config,
  ...apps,
  ...changes,
  ...compose,
  ...editing,
  ...extras,
  ...history,
  ...pins,
  ...host,
  ...model,
  ...server,
  ...signIn,
};

/** A code with no wording here, such as a retired one in an old conversation, is shown in English. */
export function problem({ code, params, message }: Problem): string {
  const word = wordings[code as Cause["code"]] as
    ((params: Problem["params"], word: typeof problem) => string) | undefined;
  return word ? word(params, problem) : message;
}
