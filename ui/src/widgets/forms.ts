/** A submit handler that keeps the page from navigating. */
export function submitting(handle: () => unknown): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault();
    handle();
  };
}

/** An attachment for a field that appears because the user asked for it. */
export function focus(element: HTMLElement): void {
  element.focus();
}

/** Attributes for a field that holds a name, an address or code, which the system must not "correct". */
export const verbatim = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: false } as const;
