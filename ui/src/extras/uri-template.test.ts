import { expect, test } from "vitest";
import { expandTemplate, templateArguments } from "./uri-template";

const values = { var: "value", hello: "Hello World!", path: "/foo/bar", x: "1024", y: "768", tea: "茶", host: "[::1]" };

test.each([
  ["{hello}", "Hello%20World%21"],
  ["{+path}/here", "/foo/bar/here"],
  ["{#x,hello,y}", "#1024,Hello%20World!,768"],
  ["X{.x,y}", "X.1024.768"],
  ["{/var,x}/here", "/value/1024/here"],
  ["{;x,y}", ";x=1024;y=768"],
  ["{?x,unset,y}", "?x=1024&y=768"],
  ["?fixed=yes{&x}", "?fixed=yes&x=1024"],
  ["{var:3}", "val"],
  ["{var:-1}{}", "value"],
  ["http://{+host}/", "http://[::1]/"],
  ["file://{path*}", "file:///foo/bar"],
  ["{tea}{?constructor}", "%E8%8C%B6"],
])("%s expands to %s", (template, uri) => {
  expect(expandTemplate(template, values)).toBe(uri);
});

test("each variable is asked for once", () => {
  const asked = templateArguments("db://{table}/{id:4}/{table}{?limit,fields*,id}");
  expect(asked.map(({ name, required }) => `${name} ${required}`)).toEqual([
    "table true",
    "id true",
    "limit false",
    "fields false",
  ]);
});

const PIECES = [
  "{",
  "}",
  "{x}",
  "{?x,y}",
  "{+y}",
  "{/x*}",
  "{x:2}",
  "{#",
  ",",
  ":",
  "*",
  "-1",
  "%",
  "%41",
  "[",
  "]",
  "/",
  "&",
  "茶",
  "\ud83d",
  " ",
];

/** `PROPTEST_CASES` sets the number of cases, as it does for the Rust tests. */
test("any template takes any values", { timeout: 0 }, () => {
  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const text = () => Array.from({ length: below(7) }, () => PIECES[below(PIECES.length)]).join("");
  for (let left = Number(import.meta.env.PROPTEST_CASES ?? 500); left > 0; left--) {
    const [template, value] = [text(), text()];
    const names = templateArguments(template).map(({ name }) => name);
    expect(names, template).not.toContain("");
    // A value that was asked for shows in the address.
    const bare = expandTemplate(template, {});
    for (const name of names) expect(expandTemplate(template, { [name]: `Q${value}` }), template).not.toBe(bare);
    // It cannot leave its place, and the server reads back what was typed.
    const [, key = "", ...others] = expandTemplate("db://{x}", { x: value }).split(/\/\/|[/?#&]/);
    expect([decodeURIComponent(key), others]).toEqual([value.replaceAll("\ud83d", "\ufffd"), []]);
  }
});
