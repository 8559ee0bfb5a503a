import type { Answer } from "../backend";
import type { Task } from "../state/notices.svelte";

/** What a question's card gives to the part that shows its kind of question. */
export interface Answering {
  question: number;
  task: Task;
  disabled: boolean;
  /** Takes a function, so that arguments which do not parse are shown as the card's failure. */
  answer: (make: () => Answer) => void;
}
