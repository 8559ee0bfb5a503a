import type { Problem } from "../../backend";
import { approval, chat, rules, trace } from "./chat";
import { servers, signIn, tools, trust } from "./servers";
import { models, settings } from "./settings";
import { common, shell } from "./shell";

export const en = {
  locale: "en",
  problem: (problem: Problem) => problem.message,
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
};
