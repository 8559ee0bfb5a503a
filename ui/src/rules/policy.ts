import type { Effect, Rule, ServerView } from "../backend";

/** A rule with no limits. The host fills in the id and the fingerprint. */
export function plainRule(effect: Effect, server: string | null, tool: string | null, project: string | null): Rule {
  return {
    id: 0,
    effect,
    server,
    tool,
    project,
    fingerprint: null,
    conversation: null,
    condition: null,
    max_per_turn: null,
  };
}

export const isUnlimited = (rule: Rule) => !rule.condition && rule.conversation === null && rule.max_per_turn === null;

/** The rules that bear on a tool in a project. This is only for display: the gate decides for itself. */
export function rulesFor(rules: Rule[], server: ServerView, tool: string, project: string | null): Rule[] {
  return rules.filter(
    (rule) =>
      rule.server === server.id &&
      (rule.tool ?? tool) === tool &&
      (rule.project ?? project) === project &&
      (rule.effect !== "allow" || rule.fingerprint === server.fingerprint),
  );
}

/** What holds for every call, if some rule says so. */
export function overallEffect(rules: Rule[]): Effect | undefined {
  return (["deny", "ask", "allow"] as const).find((effect) =>
    rules.some((rule) => rule.effect === effect && isUnlimited(rule)),
  );
}
