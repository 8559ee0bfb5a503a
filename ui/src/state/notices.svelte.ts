// Where failures go: beside the control that caused them (`Task`), or else into a passing notice.

import { send, toProblem, type Problem, type Request } from "../backend";

export const notices = $state<{ problem: Problem | null }>({ problem: null });

export function report(error: unknown): void {
  notices.problem = toProblem(error);
}

/** Sends a request, reports a failure, and tells whether it went through. */
export async function act(request: Request): Promise<boolean> {
  try {
    await send(request);
    return true;
  } catch (error) {
    report(error);
    return false;
  }
}

/** Work that a form starts, and whose failure the form shows. */
export class Task {
  busy = $state(false);
  problem = $state.raw<Problem | null>(null);
  #queue: Promise<void> = Promise.resolve();

  /** For controls that stay usable meanwhile: the work waits its turn, where `run` would drop it. */
  enqueue(work: () => Promise<unknown>): Promise<void> {
    this.problem = null;
    return (this.#queue = this.#queue.then(async () => {
      const earlier = this.problem;
      if (await this.run(work)) this.problem = earlier;
    }));
  }

  /** Does nothing while earlier work is under way, so that a double click acts once. */
  async run(work: () => Promise<unknown>): Promise<boolean> {
    if (this.busy) return false;
    this.busy = true;
    this.problem = null;
    try {
      await work();
      return true;
    } catch (error) {
      this.problem = toProblem(error);
      return false;
    } finally {
      this.busy = false;
    }
  }
}
