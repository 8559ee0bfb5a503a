// Colours code in a worker, so that a grammar that is slow on odd input can be stopped, and never holds up a key.

export interface Job {
  language: string;
  /** Together they are the code. */
  pieces: string[];
}

/** A piece as runs of text, each with its class or "". It is never HTML. */
export interface Coloured {
  text: string;
  spans: [kind: string, words: string][];
}

const TIME_LIMIT_MS = 5000;
/** An idle worker is ended, for its memory. */
const IDLE_MS = 10_000;

let worker: Worker | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let queue: Promise<unknown> = Promise.resolve();

function endWorker(): void {
  worker?.terminate();
  worker = undefined;
}

function run(job: Job): Promise<Coloured[] | null> {
  return new Promise((resolve) => {
    const giveUp = () => {
      clearTimeout(timer);
      endWorker();
      resolve(null);
    };
    clearTimeout(timer);
    timer = setTimeout(giveUp, TIME_LIMIT_MS);
    worker ??= new Worker(new URL("./highlight.worker.ts", import.meta.url));
    worker.onerror = giveUp;
    worker.onmessage = ({ data }: MessageEvent<Coloured[]>) => {
      clearTimeout(timer);
      timer = setTimeout(endWorker, IDLE_MS);
      resolve(data);
    };
    worker.postMessage(job);
  });
}

/** Null if it could not be done in time. The code then stays plain. */
export function highlight(job: Job): Promise<Coloured[] | null> {
  const done = queue.then(() => run(job));
  queue = done;
  return done;
}
