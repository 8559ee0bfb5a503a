import type { Problem } from "../../backend";
import { approval, chat, rules, trace } from "./chat";
import { apps } from "./apps";
import { changes } from "./changes";
import { compose } from "./compose";
import { editing } from "./editing";
import { extras } from "./extras";
import { history } from "./history";
import { pinProblem, pins } from "./pins";
import { servers, signIn, tools, trust } from "./servers";
import { models, settings } from "./settings";
import { common, shell } from "./shell";

export const en = {
  locale: "en",
  problem: (problem: Problem) => pinProblem(problem) ?? problem.message,
  common,
  shell,
  chat,
  approval,
  rules,
  trust,
  servers,
  tools,
  signIn,
  models,
  settings,
  trace,
  apps,
  changes,
  compose,
  editing,
  extras,
  history,
  pins,
};
