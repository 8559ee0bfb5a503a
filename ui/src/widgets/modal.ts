let shown: HTMLDialogElement[] = [];

export const isOnTop = (dialog: HTMLDialogElement | undefined): boolean => shown.at(-1) === dialog;

/** An attachment that shows a dialog as a modal one, and gives the focus back when it goes. */
export function modal(dialog: HTMLDialogElement): () => void {
  const before = document.activeElement;
  dialog.showModal();
  shown.push(dialog);
  return () => {
    shown = shown.filter((other) => other !== dialog);
    dialog.close();
    if (before instanceof HTMLElement) before.focus();
  };
}
