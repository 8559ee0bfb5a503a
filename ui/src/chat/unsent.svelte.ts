const KEY = "unsent";

let text = $state(sessionStorage.getItem(KEY) ?? "");
addEventListener("pagehide", () => sessionStorage.setItem(KEY, text));

/** What is typed in the composer. It outlasts a visit to another page, and a reload. */
export const unsent = {
  get text() {
    return text;
  },
  set text(value) {
    text = value;
  },
};
