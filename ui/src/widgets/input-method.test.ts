import { expect, test } from "vitest";
import { InputMethodGuard } from "./input-method";

const press = (timeStamp: number, keyCode: number, isComposing = false) => ({ timeStamp, keyCode, isComposing });

function afterComposition(): InputMethodGuard {
  const guard = new InputMethodGuard();
  guard.compositionEnded({ timeStamp: 1000 });
  return guard;
}

test("an Enter during a composition belongs to the input method", () => {
  expect(new InputMethodGuard().owns(press(1000, 229, true))).toBe(true);
});

test.each([1002, 995])("so does the one that WebKit reports after it, stamped %i, but not the next", (time) => {
  const guard = afterComposition();
  expect(guard.owns(press(time, 229))).toBe(true);
  expect(guard.owns(press(1100, 229))).toBe(false);
});

test("a lone Enter sends while a Chinese input source is active", () => {
  expect(new InputMethodGuard().owns(press(10, 229))).toBe(false);
  expect(afterComposition().owns(press(1600, 229))).toBe(false);
});

test("an Enter soon after choosing a word with Space sends", () => {
  const guard = afterComposition();
  guard.owns(press(1001, 229));
  expect(guard.owns(press(1150, 229))).toBe(false);
  expect(afterComposition().owns(press(1150, 13))).toBe(false);
});
