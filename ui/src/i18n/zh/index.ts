import type { Dictionary } from "../index.svelte";
import { approval, chat, rules, trace } from "./chat";
import { problem } from "./problems";
import { servers, signIn, tools, trust } from "./servers";
import { models, settings } from "./settings";
import { common, shell } from "./shell";

export const zh: Dictionary = {
  locale: "zh-CN",
  problem,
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
