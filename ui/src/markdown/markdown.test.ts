import { render } from "svelte/server";
import { describe, expect, test, vi } from "vitest";
import { BlockReader } from "./blocks";
import * as lexing from "./lex";
import Markdown from "./Markdown.svelte";
import { toPieces } from "./pieces";

const html = (text: string) => render(Markdown, { props: { text } }).body.replace(/<!--.*?-->/g, "");
const elements = (text: string) => [...html(text).matchAll(/<(?!div)([a-z]\w*)/g)].map(([, name]) => name);

describe("hostile text", () => {
  test.each([
    "<script>alert(1)</script>",
    "a <img src=x onerror=alert(1)> b",
    "<iframe src='https://example.com'></iframe>",
    "<style>body { display: none }</style>",
    "&lt;script&gt;alert(1)&lt;/script&gt;",
    "a <kbd><svg onload=alert(1)></kbd>",
  ])("HTML stays text: %s", (text) => {
    expect(elements(text)).toEqual(["p"]);
    expect(html(text)).toContain("&lt;");
  });

  test.each([
    "javascript:alert(1)",
    "JaVaScRiPt:alert(1)",
    "java&#115;cript:alert(1)",
    "file:///etc/passwd",
    "data:text/html,x",
    "//example.com",
    "../up",
    "tauri://localhost",
  ])("%s is no link", (address) => expect(html(`[words](${address})`)).toContain("<p>words</p>"));

  test.each([
    "https://example.com/?d=secret",
    "..//example.com/x.png",
    "//example.com/x.png",
    "data:image/svg+xml;base64,AA",
  ])("the image at %s is not loaded", (address) => {
    expect(elements(`![alt](${address})`)).not.toContain("img");
    expect(html(`![alt](${address})`)).toContain("alt");
  });

  test.each([">".repeat(20_000), "> ".repeat(100), "- ".repeat(100)])("deep nesting keeps its words (%#)", (prefix) => {
    expect(html(`${prefix}bottom`)).toContain("bottom");
    expect(elements(`${prefix}bottom`).length).toBeLessThan(100);
  });

  test.each(["*a ", "_a ", "~~a "])(
    "a paragraph with thousands of %j stays plain, and its neighbours do not",
    (mark) => {
      expect(elements(`${mark.repeat(5000)} **b**\n\n**c**`)).toEqual(["p", "p", "strong"]);
    },
  );
});

describe("ordinary text", () => {
  test.each([
    ["[a](https://example.com/?a=1&amp;b=2)", 'href="https://example.com/?a=1&amp;b=2"'],
    ["![a](data:image/png;base64,AA)", '<img src="data:image/png;base64,AA"'],
    ["a**b**c, *d* e", "<p>a<strong>b</strong>c, <em>d</em> e</p>"],
    ["**最近的酒店：**站前花园", "<strong>最近的酒店：</strong>站前花园"],
    ["约 3~5 天，200~300 元", "约 3~5 天，200~300 元"],
    ["~~gone~~", "<del>gone</del>"],
    [
      "R&amp;D &#x4e2d; &constructor; &amp;#65; `&amp;`",
      "R&amp;D 中 &amp;constructor; &amp;#65; <code>&amp;amp;</code>",
    ],
    ["| a |\n|---|\n| b<br>c |", "b<br/>c</td>"],
    ["3. a\n4. b", '<ol start="3">'],
    ["```rust\nif a < b {}\n```", "<span>if a &lt; b {}</span></pre>"],
  ])("%j", (text, expected) => expect(html(text)).toContain(expected));
});

describe("streaming", () => {
  const text =
    "# Title\r\n\r\nOne\ntwo\n===\n\n1. a\n\n2. b\n   - c\n\n```js\nx\n\ny\n```\n\n| a | b |\n|--|--|\n| 1 | 2 |\n\n> q\nlazy\n\n---\n\nEnd.\n";

  test.each([1, 2, 3, 7, 20])("text that arrives %i characters at a time reads as it does whole", (size) => {
    const reader = new BlockReader();
    for (let end = size; end < text.length + size; end += size) {
      expect(reader.read(text.slice(0, end), true)).toEqual(new BlockReader().read(text.slice(0, end), false));
    }
  });

  test("only the last block is new", () => {
    const reader = new BlockReader();
    const before = reader.read(`${text}\nMore`, true).flat();
    const fresh = reader
      .read(`${text}\nMore words`, true)
      .flat()
      .filter((block) => !before.includes(block));
    expect(fresh.map(({ raw }) => raw)).toEqual(["More words"]);
  });

  test("a link is found when its definition comes blocks later", () => {
    const reader = new BlockReader();
    reader.read(`[docs][1]\n\n${text}`, true);
    const [first] = reader.read(`[docs][1]\n\n${text}\n[1]: https://example.com`, false).flat();
    expect(first).toMatchObject({ tokens: [{ type: "link", href: "https://example.com" }] });
  });

  test("other text starts afresh", () => {
    const reader = new BlockReader();
    reader.read(text, true);
    expect(
      reader
        .read("New", true)
        .flat()
        .map(({ raw }) => raw),
    ).toEqual(["New"]);
  });
});

describe("a long answer", () => {
  const repeated = (line: (number: number) => string) =>
    Array.from({ length: 3000 }, (_, number) => line(number)).join("");
  const shapes = {
    paragraphs: repeated((number) => `Word${number} is **bold**.\n\n`),
    "one paragraph": repeated((number) => `word${number} and more `),
    "no spaces": repeated((number) => `第${number}个词，没有空格😀，一直写下去`),
    list: repeated((number) => `${number + 1}. item ${number} of the list\n`),
    table: `| a | b |\n|---|---|\n${repeated((number) => `| row ${number} | value |\n`)}`,
    code: `Before\n\n\`\`\`js\n${repeated((number) => `const a${number} = 1;\n\n`)}\`\`\`\n\nAfter`,
  };

  test.each(Object.entries(shapes))("of %s is lexed a little at a time, and ends as it reads whole", (_, text) => {
    const lex = vi.spyOn(lexing, "lex");
    const reader = new BlockReader();
    let shown = "";
    for (let end = 0; end < text.length + 499; end += 499) {
      shown = reader
        .read(text.slice(0, end), true)
        .flat()
        .map(({ raw }) => raw)
        .join("");
    }
    const lengths = lex.mock.calls.map(([piece]) => piece.length);
    lex.mockRestore();
    expect(lengths.length).toBeGreaterThan(5);
    // Code is read whole as its fence closes.
    expect(lengths.filter((length) => length > 5000).length).toBeLessThan(3);
    expect(shown.match(/\d+|😀/gu)).toEqual(text.match(/\d+|😀/gu));
    expect(reader.read(text, false)).toEqual(new BlockReader().read(text, false));
  });

  test("of any length is still Markdown", () => {
    const blocks = new BlockReader().read(shapes.code.concat("\n\n").repeat(5), false).flat();
    expect(blocks.filter(({ type }) => type === "code")).toHaveLength(5);
  });

  test.each(Object.entries(shapes))("of %s is drawn in pieces that lose nothing and stay put", (_, text) => {
    const pieces = toPieces(text);
    expect(pieces.join("")).toBe(text);
    expect(pieces.filter((piece) => piece.length > 10_000 || /\p{Surrogate}/u.test(piece))).toEqual([]);
    const earlier = toPieces(text.slice(0, 30_000)).slice(0, -1);
    expect(pieces.slice(0, earlier.length)).toEqual(earlier);
  });
});
