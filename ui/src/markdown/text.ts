const ENTITIES = new Map(
  Object.entries({
    amp: "&",
    lt: "<",
    gt: ">",
    quot: '"',
    apos: "'",
    nbsp: "\u00a0",
    mdash: "—",
    ndash: "–",
    hellip: "…",
    copy: "©",
    times: "×",
    rarr: "→",
  }),
);

/** The lexer leaves entities to a browser's HTML parser, which this text never reaches. */
export function decodeEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,7}|x[\da-f]{1,6})|(\w+));/gi, (whole, number?: string, name?: string) => {
    if (name) return ENTITIES.get(name) ?? whole;
    const point = Number(`0${number}`);
    return point > 0 && point <= 0x10ffff ? String.fromCodePoint(point) : whole;
  });
}

/** The address if it is a whole web or mail address. A relative one has no meaning here. */
export function linkTarget(href: string): string | null {
  const text = decodeEntities(href);
  if (!URL.canParse(text)) return null;
  const url = new URL(text);
  return ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : null;
}

/** Whether showing this image fetches nothing. */
export function isEmbeddedImage(source: string): boolean {
  return /^data:image\/(png|jpeg|gif|webp);base64,/.test(source);
}
