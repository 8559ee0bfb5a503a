// The change sets of the conversation on show. No event tells of them, since `berth undo` can alter them too.

import { query, toProblem, type ChangeSet, type Problem } from "../backend";
import { app } from "../state/app.svelte";

class Changes {
  #loaded = $state.raw<{ conversation: string; sets: ChangeSet[]; problem: Problem | null }>();
  #requests = 0;
  readonly #current = $derived(this.#loaded?.conversation === app.conversation ? this.#loaded : undefined);

  /** Newest first. Undefined until they have been read. */
  readonly sets = $derived(this.#current?.sets);
  readonly problem = $derived(this.#current?.problem ?? null);
  /** Whether the Changes pane is in place of the messages. */
  shown = $state(false);
  /** What the Undo dialog is open for: one file of a set, or all. */
  undoing = $state.raw<{ set: ChangeSet; file: number | null } | null>(null);

  async load(): Promise<void> {
    const { conversation } = app;
    if (conversation === null) return;
    const request = ++this.#requests;
    const loaded = await query("change_sets", { type: "change_sets", conversation }).then(
      (sets) => ({ conversation, sets, problem: null }),
      (error: unknown) => ({ conversation, sets: [], problem: toProblem(error) }),
    );
    if (request === this.#requests) this.#loaded = loaded;
  }
}

export const changes = new Changes();
