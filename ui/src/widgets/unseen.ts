/** Spells out the characters that are invisible or that reorder text, so that what is approved is what is read. */
export function spellOut(text: string): string {
  return text.replace(/(?![\t\n]|\r\n|\r$)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (unseen) => {
    const code = unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return `<U+${code}>`;
  });
}
