let observer: ResizeObserver | undefined;

function update({ target }: ResizeObserverEntry) {
  const overflows = target.scrollHeight > target.clientHeight || target.scrollWidth > target.clientWidth;
  if (overflows) target.setAttribute("tabindex", "0");
  else target.removeAttribute("tabindex");
}

/** An attachment that lets Tab reach a box while it overflows. WebKit gives the keys no other way to scroll it. */
export function scrollable(element: HTMLElement): () => void {
  observer ??= new ResizeObserver((entries) => entries.forEach(update));
  observer.observe(element);
  return () => observer?.unobserve(element);
}
