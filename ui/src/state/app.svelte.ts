// The host's state, as the window last heard it.

import { subscribe, type Request, type Snapshot } from "../backend";
import { act, report } from "./notices.svelte";
import { reduce, type Change } from "./reducer";

// Nothing is mounted until `connect` has filled this in.
let snapshot = $state.raw() as Snapshot;

/** Each part is derived apart, so that a streamed word wakes only what shows the draft. */
class Parts {
  readonly settings = $derived(snapshot.settings);
  readonly models = $derived(snapshot.models);
  readonly rules = $derived(snapshot.rules);
  readonly problems = $derived(snapshot.problems);
  readonly recentProjects = $derived(snapshot.recent_projects);
  readonly project = $derived(snapshot.project);
  readonly folder = $derived(this.project.info?.folder ?? null);
  readonly conversations = $derived(snapshot.conversations);
  readonly hasOlder = $derived(snapshot.has_older);
  readonly foundItem = $derived(snapshot.found_item);
  readonly conversation = $derived(snapshot.conversation);
  readonly page = $derived(snapshot.page);
  readonly forks = $derived(snapshot.forks);
  readonly turns = $derived(snapshot.turns);
  readonly questions = $derived(snapshot.questions);
  readonly turn = $derived(this.conversation === null ? undefined : this.turns[this.conversation]);
  readonly draft = $derived(this.conversation === null ? undefined : snapshot.drafts[this.conversation]);
  readonly questionsHere = $derived(this.questions.filter(({ conversation }) => conversation === this.conversation));
}

export const app = new Parts();

export function apply(change: Change): void {
  snapshot = reduce(snapshot, change);
}

/** Follows the host's events, and resolves at the first snapshot. */
export function connect(): Promise<void> {
  return new Promise((resolve, reject) => {
    let last: number | undefined;
    let lost = false;
    subscribe((batch) => {
      if (lost) return;
      for (const { number, event } of batch) {
        lost = last !== undefined && number !== last + 1;
        if (lost) {
          connect().catch(report);
          break;
        }
        last = number;
        apply(event);
        resolve();
      }
    }).catch(reject);
  });
}

export function changeSettings(settings: Extract<Request, { type: "save_settings" }>["settings"]): Promise<boolean> {
  return act({ type: "save_settings", settings });
}
