// What the servers' states add up to, and what mends each.

import { openInEditor, type FileProblem, type ProjectView, type ServerStatus, type ServerView } from "../backend";
import { t } from "../i18n/index.svelte";
import { reviewTools } from "../pins/review";
import { act, report } from "../state/notices.svelte";
import { view } from "../state/view.svelte";

interface Remedy {
  label: string;
  run: () => unknown;
}

export const toolCount = (servers: ServerView[]) => servers.reduce((sum, server) => sum + server.tool_count, 0);

/** A phrase for each kind of server that is not ready. */
export function troubles({ servers, problems }: ProjectView): string[] {
  const count = (...statuses: ServerStatus[]) => servers.filter(({ status }) => statuses.includes(status)).length;
  const kinds: [number, (count: number) => string][] = [
    [count("connecting"), t.servers.starting],
    [count("unauthenticated"), t.servers.needSignIn],
    [count("error"), t.servers.failed],
    [count("untrusted", "denied"), t.servers.skipped],
    [problems.filter(({ severity }) => severity === "error").length, t.servers.fileProblems],
  ];
  return kinds.filter(([number]) => number > 0).map(([number, phrase]) => phrase(number));
}

export function missingVariable({ error }: ServerView): string | null {
  return error?.code === "missing_variable" ? String(error.params.variable) : null;
}

export const signIn = (server: string) => act({ type: "sign_in", server, method: { type: "usual" } });
export const signOut = (server: string) => act({ type: "sign_out", server });
export const review = () => act({ type: "review_trust" });
export const showInEditor = (file: string, line: number | null) => openInEditor(file, line ?? 1).catch(report);
export const restart = (server: string) => act({ type: "restart_server", server });

export function remedyFor(server: ServerView): Remedy | null {
  switch (server.status) {
    case "unauthenticated":
      return { label: t.signIn.action, run: () => signIn(server.id) };
    case "untrusted":
      return server.error?.code === "trust_policy_unreadable" ? null : { label: t.servers.review, run: review };
    case "error":
      return missingVariable(server)
        ? { label: t.servers.enterValue, run: () => view.showServers(server.id) }
        : { label: t.common.retry, run: () => restart(server.id) };
    case "ok":
    case "idle":
      return server.warnings.some(({ code }) => code === "tools_changed")
        ? { label: t.servers.review, run: () => reviewTools(server.id) }
        : null;
    default:
      return null;
  }
}

export function placeOf({ file, line }: Pick<FileProblem, "file" | "line">): string {
  return line === null ? file : `${file}:${line}`;
}
