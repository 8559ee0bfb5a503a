import type { Problem } from "../../backend";
import { counted } from "./plural";

export const pins = {
  title: "Pins and sandbox",
  keepVersion: "Keep the version I get now",
  sandbox: "Run in a sandbox",
  editing: "I am editing this server",
  editingOn: "Changes to its scripts and tools ask nothing.",
  scripts: (names: string[]) => `A change to ${names.join(" or ")} asks again. What it imports is not covered.`,
  sandboxed: (network: boolean): string =>
    `It can write in the project and cannot see the rest of your home. ${network ? "It can use the network." : "It has no network."}`,
  alsoReads: "Also reads",
  alsoWrites: "Also writes",
  kept: (version: string) => `stays at ${version}`,
  update: "Update",
  updating: "Updating…",
  newest: "This is the newest version.",
  kinds: { new: "new", changed: "changed", removed: "removed" },
  unshown: "It is too large to show, or is not text.",
  review: "Review changes",
  reviewTitle: (server: string, count: number) => `${server} changed ${counted(count, "tool")}`,
  reviewLead: "The model reads these words and acts on them. Accept only what you expected.",
  nothingToReview: "Nothing is left to review.",
  accept: "Accept changes",
};

/** The host's own messages for these point to the command line, where the window has a button. */
export function pinProblem({ code, params }: Problem): string | undefined {
  const untilSeen = "neither read-only nor allowed by your rules until you have seen how";
  switch (code) {
    case "pin_changed":
      return `${params.changed} changed since you approved ${params.server}.`;
    case "tool_changed":
      return `${params.tool} changed, so it is ${untilSeen}.`;
    case "tools_changed":
      return `These tools changed, and are ${untilSeen}: ${params.tools}.`;
    case "tools_noticed":
      return `These tools are new or were reworded: ${params.tools}.`;
    default:
      return undefined;
  }
}
