// What the benchmark times from inside the page. It is run as the body of a function.

const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const messages = () => document.querySelector("[aria-label=Messages]");
const shows = (text) => messages()?.textContent.includes(text) ?? false;
const keyTimes = [];

window.bench = {
  shows,
  keyTimes,

  /** In milliseconds since 1970. */
  usableAt() {
    const entries = ["first-contentful-paint", "composer"].flatMap((name) => performance.getEntriesByName(name));
    return performance.timeOrigin + Math.max(...entries.map((entry) => entry.startTime));
  },

  /** Clicks, or types, and gives the time until `expected` is painted. */
  async time(element, expected, typed) {
    const front = () => document.querySelector("dialog[open]") ?? document.querySelector("main");
    const started = performance.now();
    if (typed) {
      element.focus();
      document.execCommand("insertText", false, typed);
    } else {
      element.click();
    }
    while (!front().textContent.includes(expected)) await painted();
    await painted();
    return performance.now() - started;
  },

  timeKeys() {
    addEventListener("keydown", ({ timeStamp }) => painted().then(() => keyTimes.push(performance.now() - timeStamp)));
  },

  /** Goes up a screen a frame, and gives each frame's time. */
  async scrollUp(frames) {
    const times = [];
    while (times.length < frames) {
      const started = performance.now();
      messages().dispatchEvent(new WheelEvent("wheel", { deltaY: -1 }));
      messages().scrollTop -= messages().clientHeight;
      await painted();
      times.push(performance.now() - started);
    }
    return times;
  },
};
