import type { AllowedBy, CallView, TurnEnd } from "../backend";
import { dotted } from "../i18n/format";
import { explain, t } from "../i18n/index.svelte";
import { spellOut } from "../widgets/unseen";

export function describeAllowedBy(by: AllowedBy | null): string {
  if (!by) return "";
  if (by.type === "user" && by.edited) return t.chat.allowedBy.edited;
  return dotted(t.chat.allowedBy[by.type], by.type === "classifier" && by.reason);
}

/** Why a turn ended without an answer, or "". */
export function describeEnd(end: TurnEnd): string {
  if ("problem" in end) return explain(end.problem);
  return end.type === "answered" ? "" : t.chat[end.type];
}

/** A server's tools bring their own titles. Berth's are translated. */
export function titleOf({ server, tool, title }: Pick<CallView, "server" | "tool" | "title">): string {
  const titles = new Map(Object.entries({ ...t.tools.builtIn, ...t.tools.own }));
  return (server === null && titles.get(tool)) || spellOut(title);
}
