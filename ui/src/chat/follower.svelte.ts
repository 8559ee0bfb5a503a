/** Within this many pixels of the end counts as at the end. */
const SLACK = 24;

/** Keeps a scroller at its end while content grows, but only as long as the user leaves it there. */
export class Follower {
  following = $state(true);
  #scroller: HTMLElement | undefined;
  #top = 0;
  #end = 0;

  /** An attachment for the scroller, whose first child holds the content. */
  readonly attach = (scroller: HTMLElement) => {
    this.#scroller = scroller;
    const observer = new ResizeObserver(() => (this.following ? this.follow() : this.#look(scroller)));
    observer.observe(scroller);
    if (scroller.firstElementChild) observer.observe(scroller.firstElementChild);
    scroller.addEventListener("scroll", () => this.#look(scroller), { passive: true });
    // Something that the user unfolds should stay under the pointer.
    scroller.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("[data-fold]")) this.following = false;
    });
    return () => observer.disconnect();
  };

  follow(): void {
    this.following = true;
    if (!this.#scroller) return;
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#look(this.#scroller);
  }

  #look({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    const end = scrollHeight - clientHeight;
    // Content that shrinks moves the position up too, and that is not the user's doing.
    const movedUp = this.#top - scrollTop > Math.max(0, this.#end - end) + 1;
    if (movedUp && end - scrollTop > 1) this.following = false;
    else if (end - scrollTop < SLACK) this.following = true;
    this.#top = scrollTop;
    this.#end = end;
  }
}
