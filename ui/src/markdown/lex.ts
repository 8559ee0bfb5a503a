import { Lexer, Marked, type MarkedToken, type Token } from "marked";
import cjkFriendly from "marked-cjk-friendly";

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

export function lex(text: string): Token[] {
  try {
    return new FrugalLexer(marked.defaults).lex(text);
  } catch (error) {
    // Thousands of nested quotes or lists overflow the stack.
    if (error instanceof RangeError) return [{ type: "html", block: true, raw: text, text }];
    throw error;
  }
}
