import { report } from "../state/notices.svelte";
import type { Mention } from "./mention";
import { sources, type Suggestion } from "./sources";

/** How long an Enter that came before the suggestions waits for them. */
const PATIENCE_MS = 2000;

/** Asks the sources about the mention at the caret. */
export class Suggester {
  mention = $state.raw<Mention | null>(null);
  active = $state(0);
  /** One for each source. It stays on show until the answer for the next letter comes, so the list does not blink. */
  #answers = $state.raw<{ to: Mention; suggestions: Suggestion[] }[]>([]);
  #dismissed = $state(false);
  #asking: Promise<void>[] = [];

  readonly #listed = $derived(
    this.#dismissed ? [] : this.#answers.flatMap(({ to, suggestions }) => suggestions.map((one) => ({ to, one }))),
  );
  readonly suggestions = $derived(this.#listed.map(({ one }) => one));

  get listening(): boolean {
    return this.mention !== null && !this.#dismissed;
  }

  follow(mention: Mention | null): void {
    const samePlace = mention?.mark === this.mention?.mark && mention?.start === this.mention?.start;
    if (samePlace && mention?.typed === this.mention?.typed) return;
    this.mention = mention;
    this.active = 0;
    if (!samePlace) {
      this.#answers = [];
      this.#dismissed = false;
    }
    if (mention && !this.#dismissed) this.#ask(mention);
  }

  dismiss(): void {
    this.#dismissed = true;
  }

  move(step: number): void {
    const count = this.suggestions.length;
    this.active = (this.active + step + count) % count;
  }

  /** The active suggestion, once it answers what is typed now. */
  async chosen(): Promise<Suggestion | undefined> {
    const current = () => {
      const listed = this.#listed[this.active];
      return listed?.to === this.mention ? listed.one : undefined;
    };
    const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
    for (const answered of this.#asking) if (!current()) await Promise.race([answered, patience]);
    return current();
  }

  #ask(mention: Mention): void {
    const ask = async (load: (typeof sources)["@"][number], index: number) => {
      const suggestions = await (await load()).suggest(mention.typed);
      if (this.mention === mention)
        this.#answers = Object.assign(this.#answers.slice(), { [index]: { to: mention, suggestions } });
    };
    this.#asking = sources[mention.mark].map((load, index) => ask(load, index).catch(report));
  }
}
