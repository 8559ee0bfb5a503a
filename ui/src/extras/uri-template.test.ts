import { expect, test } from "vitest";
import { expandTemplate, templateArguments } from "./uri-template";

const values = { var: "value", hello: "Hello World!", path: "/foo/bar", x: "1024", y: "768", tea: "茶" };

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
  ["file://{path*}", "file:///foo/bar"],
  ["{tea}{?constructor}", "%E8%8C%B6"],
])("%s expands to %s", (template, uri) => {
  expect(expandTemplate(template, values)).toBe(uri);
});

test("each variable is asked for once", () => {
  const asked = templateArguments("db://{table}/{id:4}/{table}{?limit,fields*}");
  expect(asked.map(({ name, required }) => `${name} ${required}`)).toEqual([
    "table true",
    "id true",
    "limit false",
    "fields false",
  ]);
});
