import { Lexer, Marked, type MarkedToken, type Token } from "marked";
import cjkFriendly from "marked-cjk-friendly";

/** Longer text is shown as it is, since the lexer's time on odd input grows faster than the text. */
const LONGEST_MARKDOWN = 200_000;
const FEW_MARKS = 16;

// Two changes for Chinese: emphasis may end in full-width punctuation, and a single ~ marks a range, as in 3~5.
const marked = new Marked(cjkFriendly(), {
  breaks: true,
  tokenizer: { del: (source) => (source.startsWith("~~") ? false : undefined) },
});

/**
 * Pairing emphasis marks takes time by the square of their number in a paragraph, so thousands would freeze the
 * window. Once a text has used its allowance, such a paragraph is left as it was written.
 */
class FrugalLexer extends Lexer {
  #allowance = 500 ** 2;

  override inlineTokens(text: string, tokens: Token[] = []): Token[] {
    const marks = text.match(/[*~]+(?=\S)|\b_+/g)?.length ?? 0;
    if (marks > FEW_MARKS) {
      if (marks ** 2 > this.#allowance) {
        tokens.push({ type: "text", raw: text, text });
        return tokens;
      }
      this.#allowance -= marks ** 2;
    }
    return super.inlineTokens(text, tokens);
  }
}

/** No extension adds a kind of token, so each is one of marked's own. */
export const known = (tokens: Token[]) => tokens as MarkedToken[];

function lex(text: string): Token[] {
  const plain = [{ type: "html", block: true, raw: text, text }];
  if (text.length > LONGEST_MARKDOWN) return plain;
  try {
    return new FrugalLexer(marked.defaults).lex(text);
  } catch (error) {
    // Thousands of nested quotes or lists overflow the stack.
    if (error instanceof RangeError) return plain;
    throw error;
  }
}

/** Lexes a growing text. Finished blocks are not read again and keep their identity, so they are not redrawn. */
export class BlockReader {
  #settled: Token[] = [];
  #settledText = "";
  #open: Token[] = [];

  read(source: string): Token[] {
    const text = source.replace(/\r\n?/g, "\n");
    // A definition such as "[1]: https://…" bears on links in any block, so that text is read whole.
    if (/^ {0,3}\[[^\]\n]{1,100}\]:/m.test(text)) return lex(text);
    if (!text.startsWith(this.#settledText)) {
      this.#settled = [];
      this.#settledText = "";
    }
    const open = lex(text.slice(this.#settledText.length)).map((token, index) => {
      const before = this.#open[index];
      return before?.raw === token.raw ? before : token;
    });

    // The last block may yet turn out to continue the one before it, as with a list's next item.
    const keepFrom = open.flatMap((token, index) => (token.type === "space" ? [] : [index])).at(-2) ?? 0;
    const kept = open
      .slice(keepFrom)
      .map((token) => token.raw)
      .join("");
    if (text.endsWith(kept)) {
      this.#settled.push(...open.splice(0, keepFrom));
      if (keepFrom > 0) this.#settledText = text.slice(0, text.length - kept.length);
    }
    this.#open = open;
    return [...this.#settled, ...open];
  }
}
