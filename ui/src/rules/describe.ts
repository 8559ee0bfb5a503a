import type { Condition } from "../backend";
import { t } from "../i18n/index.svelte";
import { app } from "../state/app.svelte";
import { spellOut } from "../widgets/unseen";

export function describeCondition(condition: Condition | null): string {
  if (!condition) return t.rules.anyArguments;
  switch (condition.type) {
    case "paths_under":
      return condition.folder === app.folder ? t.rules.pathsInProject : t.rules.pathsUnder(spellOut(condition.folder));
    case "urls_on":
      return t.rules.urlsOn(condition.host);
    case "command_prefix":
      return t.rules.commandPrefix(spellOut(condition.prefix));
  }
}
