import { expect, test } from "vitest";
import { blankDraft, toDraft, toForm } from "./form";

const draft = (entry: object) => ({ name: "a", entry: entry as never, secrets: [] });

test("an untouched form gives back its entry as it was spelled", () => {
  for (const entry of [
    { type: "stdio", command: "x", args: ["two\nlines", "", " "], env: {}, cwd: null, disabledTools: ["a"] },
    { transport: "streamableHttp", serverUrl: "https://a.example", headers: { A: " 1" }, auth: "oauth" },
  ]) {
    expect(toDraft(toForm(draft(entry)), draft(entry))).toEqual(draft(entry));
  }
});

test("a changed field is written, and an emptied one removed", () => {
  const original = draft({ command: "x", args: ["a"], cwd: "/tmp", sandbox: true });
  const env = [{ name: " A ", value: "1", secret: true }];
  expect(toDraft({ ...toForm(original), args: "b c\n\n d\n", cwd: " ", env }, original)).toEqual({
    ...draft({ command: "x", args: ["b c", "d"], sandbox: true, env: { A: "1" } }),
    secrets: ["A"],
  });
});

test("changing the kind drops the other kind's fields", () => {
  const original = draft({ type: "stdio", command: "x", env: { A: "1" }, tool_timeout_sec: 5 });
  const form = { ...toForm(original), remote: true, url: "https://a.example" };
  expect(toDraft(form, original).entry).toEqual({ tool_timeout_sec: 5, url: "https://a.example" });
  expect(toDraft({ ...form, remote: false }, blankDraft).entry).toEqual({ command: "x", env: { A: "1" } });
});
