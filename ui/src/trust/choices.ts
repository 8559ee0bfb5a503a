import type { ServerOptions, TrustAnswer, TrustChoice, TrustPrompt } from "../backend";

/** The state of one card's controls. */
export interface Ticks {
  run: boolean;
  remember: boolean;
  denied: boolean;
  /** Absent until one of the server's switches is touched. */
  options?: ServerOptions;
}

export type TrustButton = "not_now" | "once" | "always";

/** What the user has set, by seal: a card that is edited on disk while the dialog is open starts afresh. */
type Touched = Record<string, Ticks>;

interface Card {
  id?: string;
  seal: string;
  changed?: boolean;
}

export const keyOf = (card: Card) => `${card.id ?? ""}/${card.seal}`;

export const cardsOf = ({ servers, instructions }: TrustPrompt): Card[] =>
  instructions ? [...servers, instructions] : servers;

/** Only what is new, and was there when the dialog opened, starts ticked. */
export function startingTicks(prompt: TrustPrompt): Touched {
  const fresh = cardsOf(prompt).filter((card) => !card.changed);
  return Object.fromEntries(fresh.map((card) => [keyOf(card), { run: true, remember: true, denied: false }]));
}

export function ticksOf(touched: Touched, card: Card): Ticks {
  return touched[keyOf(card)] ?? { run: false, remember: true, denied: false };
}

function choiceOf({ run, remember, denied }: Ticks, button: TrustButton): TrustChoice {
  if (denied) return "deny";
  if (!run || button === "not_now") return "skip";
  return remember && button === "always" ? "remember" : "once";
}

export function answerOf(prompt: TrustPrompt, touched: Touched, button: TrustButton): TrustAnswer {
  const sealed = (card: Card) => ({ seal: card.seal, choice: choiceOf(ticksOf(touched, card), button) });
  return {
    servers: prompt.servers.map((card) => ({ id: card.id, ...sealed(card), options: ticksOf(touched, card).options })),
    instructions: prompt.instructions && sealed(prompt.instructions),
  };
}
