import type { Token } from "marked";
import { known, lex } from "./lex";
import { wholeCharacters } from "./pieces";

/** Longer text is read a stretch at a time, since the lexer's time on odd input grows faster than the text. */
const LONGEST_READ_WHOLE = 200_000;
/** About as much as is lexed again when more text arrives. */
const STRETCH = 4000;
/** A cut inside a list item or a quote may part a code block from its fence, so it is put off for this long. */
const LONGEST_NESTED = 32_000;
/** Blocks are drawn in parts, so that a change lays out one part and not the whole answer. */
const BLOCKS_PER_PART = 32;
/** As in "[1]: https://…". It bears on links in any block. */
const DEFINITION = /^ {0,3}\[[^\]\n]{1,100}\]:/m;
const FENCE = /^ {0,3}(`{3,}|~{3,})/;

const withLineFeeds = (text: string) => text.replace(/\r\n?/g, "\n");

function toParts(blocks: Token[]): Token[][] {
  const count = Math.ceil(blocks.length / BLOCKS_PER_PART);
  return Array.from({ length: count }, (_, part) => blocks.slice(part * BLOCKS_PER_PART, (part + 1) * BLOCKS_PER_PART));
}

/** Lexes a growing text. Finished blocks are not read again and keep their identity, so they are not redrawn. */
export class BlockReader {
  #stream = new Stream();

  read(source: string, growing: boolean): Token[][] {
    if (!source.startsWith(this.#stream.source)) this.#stream = new Stream();
    const stream = this.#stream;
    if (growing || source.length > LONGEST_READ_WHOLE) return stream.advance(source);
    const streamed = stream.source ? stream.advance(source) : null;
    return streamed && !stream.wasCut && !DEFINITION.test(source) ? streamed : toParts(lex(withLineFeeds(source)));
  }
}

class Stream {
  source = "";
  /** Whether a long block has been shown as several, which reading the text whole would mend. */
  wasCut = false;
  #fullParts: Token[][] = [];
  #settled: Token[] = [];
  /** The blocks that may still change, and their text. */
  #open: Token[] = [];
  #tail = "";
  /** Set while the tail is one long code block, which needs no lexing until this matches. */
  #fenceEnd: RegExp | null = null;

  advance(source: string): Token[][] {
    for (let from = this.source.length; from < source.length; from += STRETCH) {
      const splitsLineEnd = source[from - 1] === "\r" && source[from] === "\n";
      this.#add(withLineFeeds(source.slice(from + Number(splitsLineEnd), from + STRETCH)));
    }
    this.source = source;
    return [...this.#fullParts, ...toParts([...this.#settled, ...this.#open])];
  }

  #add(more: string): void {
    this.#tail += more;
    const [code] = known(this.#open);
    if (code?.type === "code" && this.#fenceEnd?.test(this.#tail.slice(-more.length - 100)) === false) {
      this.#open = [{ ...code, raw: this.#tail, text: this.#tail.slice(this.#tail.indexOf("\n") + 1) }];
      return;
    }
    this.#fenceEnd = null;
    this.#open = lex(this.#tail).map((token, index) => {
      const before = this.#open[index];
      return before?.raw === token.raw ? before : token;
    });
    // The last block may yet turn out to continue the one before it, as with a list's next item.
    this.#keepLast(2);
    const isFenced = FENCE.test(this.#tail);
    if (this.#tail.length > STRETCH && this.#keepLast(1) && !isFenced) this.wasCut = true;
    if (this.#tail.length > STRETCH) this.#shorten();
  }

  /** Settles the blocks before the last few, and tells whether there were any. */
  #keepLast(count: number): boolean {
    const from = this.#open.flatMap((token, index) => (token.type === "space" ? [] : [index])).at(-count);
    const kept = this.#open
      .slice(from)
      .map((token) => token.raw)
      .join("");
    if (!from || !this.#tail.endsWith(kept)) return false;
    this.#settle(this.#open.splice(0, from));
    this.#tail = kept;
    return true;
  }

  #settle(blocks: Token[]): void {
    this.#settled.push(...blocks);
    while (this.#settled.length >= BLOCKS_PER_PART) this.#fullParts.push(this.#settled.splice(0, BLOCKS_PER_PART));
  }

  /** One block has grown long. Its start is settled as a block of its own, cut where that shows least. */
  #shorten(): void {
    const tail = this.#tail;
    const [block] = known(this.#open);
    const fence = FENCE.exec(tail)?.[1];
    if (block?.type === "code" && fence) {
      const end = new RegExp(`\\n {0,3}${fence}[\`~]* *(\\n|$)`);
      this.#fenceEnd = end.test(tail) ? null : end;
      return;
    }
    const lastItem = block?.type === "list" ? tail.lastIndexOf(block.items.at(-1)?.raw ?? "") : 0;
    const isNested = block?.type === "list" || block?.type === "blockquote";
    if (isNested && lastItem <= 0 && tail.length < LONGEST_NESTED) return;

    const breaks = [tail.lastIndexOf("\n") + 1, tail.lastIndexOf(" ") + 1];
    const cut = lastItem > 0 ? lastItem : (breaks.find((at) => at > STRETCH / 2) ?? wholeCharacters(tail, tail.length));
    const heading = block?.type === "table" ? `${tail.split("\n", 2).join("\n")}\n` : "";
    this.#settle(lex(tail.slice(0, cut)));
    this.#tail = (heading.length < STRETCH / 2 ? heading : "") + tail.slice(cut);
    this.#open = lex(this.#tail);
    this.wasCut = true;
  }
}
