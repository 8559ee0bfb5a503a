const SHORTEST = 2000;
const LONGEST = 10_000;

/** The end, or one less if it would part the two halves of a character. */
export function wholeCharacters(text: string, end: number): number {
  return /[\ud800-\udbff]/.test(text.charAt(end - 1)) ? end - 1 : end;
}

/** Splits a text after line ends. Drawn as a block each, only the last piece is laid out again as the text grows. */
export function toPieces(text: string): string[] {
  const pieces = [];
  for (let start = 0, end; start < text.length; start = end) {
    const lineEnd = text.slice(start + SHORTEST, start + LONGEST).indexOf("\n");
    end = lineEnd < 0 ? wholeCharacters(text, start + LONGEST) : start + SHORTEST + lineEnd + 1;
    pieces.push(text.slice(start, end));
  }
  return pieces;
}
