import { toProblem, type Problem } from "../backend";

/**
 * The answer to a question that is asked again whenever what it reads changes. The last answer stays on show
 * meanwhile, and one that is overtaken is dropped. Make it during a component's set-up.
 */
export class Fetched<Value> {
  value = $state.raw<Value>();
  problem = $state.raw<Problem | null>(null);

  constructor(ask: () => Promise<Value>) {
    $effect(() => {
      let overtaken = false;
      ask().then(
        (value) => {
          if (!overtaken) [this.value, this.problem] = [value, null];
        },
        (error: unknown) => {
          if (!overtaken) this.problem = toProblem(error);
        },
      );
      return () => (overtaken = true);
    });
  }

  get loading(): boolean {
    return this.value === undefined && this.problem === null;
  }
}
