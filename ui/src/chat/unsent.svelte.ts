// What waits in the composer. Each chat has its own, which the host keeps across restarts.

import { query, send, type Attachment, type ChatPlace } from "../backend";
import { app } from "../state/app.svelte";
import { report } from "../state/notices.svelte";

/** The first key is saved at once, and the following ones at most this often. */
const SAVE_PAUSE_MS = 150;

export class Unsent {
  #text = $state("");
  #attachments = $state.raw<Attachment[]>([]);
  #savedAttachments = this.#attachments;
  readonly #place: ChatPlace;
  #saving: Promise<unknown>;
  #saveQueued = false;
  /** Ends when everything that is being attached has been. */
  ready: Promise<unknown>;

  constructor(place: ChatPlace) {
    this.#place = place;
    this.#saving = this.ready = this.#load().catch(report);
  }

  get text(): string {
    return this.#text;
  }

  set text(text: string) {
    this.#text = text;
    this.#save();
  }

  get attachments(): Attachment[] {
    return this.#attachments;
  }

  set attachments(attachments: Attachment[]) {
    this.#attachments = attachments;
    this.#save();
  }

  /** Adds attachments in the order of the calls, and reports one that could not be made. */
  attach(coming: Attachment | Attachment[] | Promise<Attachment | Attachment[]>): void {
    const made = Promise.resolve(coming).catch((error: unknown) => (report(error), []));
    this.ready = this.ready.then(async () => {
      const more = await made;
      this.attachments = this.attachments.concat(more);
    });
  }

  /** Empties it, and gives what it held. */
  take(): { text: string; attachments: Attachment[] } {
    const { text, attachments } = this;
    this.text = "";
    this.attachments = [];
    return { text, attachments };
  }

  /** Puts this in front of whatever has been typed meanwhile. */
  restore({ text, attachments }: { text: string; attachments: Attachment[] }, joint = "\n"): void {
    if (text) this.text = [text, this.text].filter(Boolean).join(joint);
    if (attachments.length > 0) this.attachments = [...attachments, ...this.attachments];
  }

  async #load(): Promise<void> {
    this.restore(await query("unsent", { type: "load_unsent", place: this.#place }));
  }

  #save(): void {
    if (this.#saveQueued) return;
    this.#saveQueued = true;
    this.#saving = this.#saving.then(async () => {
      this.#saveQueued = false;
      const attachments = this.#attachments === this.#savedAttachments ? null : this.#attachments;
      try {
        await send({ type: "save_unsent", place: this.#place, text: this.#text, attachments });
        this.#savedAttachments = attachments ?? this.#savedAttachments;
      } catch (error) {
        report(error);
      }
      await new Promise((resolve) => setTimeout(resolve, SAVE_PAUSE_MS));
    });
  }
}

const known: Record<string, Unsent> = {};

export function unsentAt(place: ChatPlace): Unsent {
  return (known[place.conversation ?? `new ${place.project}`] ??= new Unsent(place));
}

class Shown {
  /** That of the chat on show. */
  readonly here = $derived(unsentAt({ project: app.folder, conversation: app.conversation }));
}

export const unsent = new Shown();
