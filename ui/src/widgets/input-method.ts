/** How long after a composition its closing Enter may still arrive. */
const CLOSING_KEY_MS = 500;
/** The key code of a press that passed through an input method. */
const PROCESSED_KEY = 229;

type KeyPress = Pick<KeyboardEvent, "isComposing" | "keyCode" | "timeStamp">;

/**
 * Tells the Enter that confirms Chinese input from the one that sends. WebKit ends the composition before that
 * key's keydown, and marks real Enters with 229 too while an input method is active, so only the first is held back.
 */
export class InputMethodGuard {
  #endedAt = -Infinity;

  compositionEnded({ timeStamp }: Pick<Event, "timeStamp">): void {
    this.#endedAt = timeStamp;
  }

  /** To be asked once for each keydown. */
  owns(press: KeyPress): boolean {
    const closing = press.keyCode === PROCESSED_KEY && Math.abs(press.timeStamp - this.#endedAt) < CLOSING_KEY_MS;
    this.#endedAt = -Infinity;
    return press.isComposing || closing;
  }
}

/** Keeps an input method's Enter from every field and form in the window. */
export function guardInputMethod(): void {
  const guard = new InputMethodGuard();
  addEventListener("compositionend", (event) => guard.compositionEnded(event), true);
  addEventListener(
    "keydown",
    (event) => {
      if (!guard.owns(event) || event.key !== "Enter") return;
      event.stopPropagation();
      if (!event.isComposing) event.preventDefault();
    },
    true,
  );
}
