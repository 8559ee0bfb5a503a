/** Within this many pixels of the end counts as at the end. */
const SLACK = 24;

/** Keeps a scroller at its end while content grows, but only as long as the user leaves it there. */
export class Follower {
  following = $state(true);
  /** Whether some of the content is out of sight. */
  overflows = $state(false);
  #scroller: HTMLElement | undefined;
  #top = 0;
  #end = 0;

  /** An attachment for the scroller, whose first child holds the content. */
  readonly attach = (scroller: HTMLElement) => {
    this.#scroller = scroller;
    const observer = new ResizeObserver(() => this.resized());
    observer.observe(scroller);
    if (scroller.firstElementChild) observer.observe(scroller.firstElementChild);
    scroller.addEventListener("scroll", () => this.#look(scroller), { passive: true });
    scroller.addEventListener("wheel", ({ deltaY }) => this.#wheeled(deltaY), { passive: true });
    // Something that the user unfolds should stay under the pointer.
    scroller.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("[data-fold]")) this.following = false;
    });
    return () => observer.disconnect();
  };

  resized(): void {
    if (this.following) this.follow();
    else if (this.#scroller) this.#look(this.#scroller);
  }

  follow(): void {
    this.following = true;
    if (!this.#scroller) return;
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#look(this.#scroller);
  }

  /** Heard before the move, which streaming text would otherwise undo. */
  #wheeled(distance: number): void {
    if (distance < 0 && this.#top > 0) this.following = false;
    else if (distance > 0 && this.#end - this.#top < SLACK) this.following = true;
  }

  #look({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    const end = scrollHeight - clientHeight;
    const moved = scrollTop - this.#top;
    const arrived = end - scrollTop < SLACK && (moved > 0 || end < this.#end || end === 0);
    if (arrived) this.following = true;
    // Rows that are measured move the position too, so only a move at an unchanged height is surely the user's.
    else if (moved < 0 && end === this.#end) this.following = false;
    this.#top = scrollTop;
    this.#end = end;
    this.overflows = end > 0;
  }
}
