import { expect, test } from "vitest";
import type { TrustCard, TrustPrompt } from "../backend";
import { answerOf, keyOf, startingTicks, type Ticks, type TrustButton } from "./choices";

const card = (id: string, seal: string, changed = false) => ({ id, seal, changed }) as TrustCard;
const promptOf = (...servers: TrustCard[]): TrustPrompt => ({ servers, instructions: null });

test("a new server and the instructions start ticked, and a changed server does not", () => {
  const prompt = {
    servers: [card("new", "1"), card("old", "2", true)],
    instructions: { file: "AGENTS.md", text: "", seal: "3" },
  };
  expect(answerOf(prompt, startingTicks(prompt), "always")).toEqual({
    servers: [
      { id: "new", seal: "1", choice: "remember" },
      { id: "old", seal: "2", choice: "skip" },
    ],
    instructions: { seal: "3", choice: "remember" },
  });
});

test("a server that is edited or added while the dialog is open is not approved by the click", () => {
  const answer = answerOf(
    promptOf(card("a", "edited"), card("b", "1")),
    startingTicks(promptOf(card("a", "1"))),
    "always",
  );
  expect(answer.servers.map(({ choice }) => choice)).toEqual(["skip", "skip"]);
});

test.each<[Partial<Ticks>, TrustButton, string]>([
  [{}, "once", "once"],
  [{}, "not_now", "skip"],
  [{ remember: false }, "always", "once"],
  [{ run: false }, "always", "skip"],
  [{ denied: true }, "always", "deny"],
  [{ denied: true }, "not_now", "deny"],
])("ticks %j with the button %s give %s", (change, button, choice) => {
  const server = card("a", "1");
  const touched = { [keyOf(server)]: { run: true, remember: true, denied: false, ...change } };
  expect(answerOf(promptOf(server), touched, button).servers[0]?.choice).toBe(choice);
});
