// Files that reach the page itself, by pasting or picking. The Rust side reads dropped ones.

import { query, type Attachment } from "../backend";
import { t } from "../i18n/index.svelte";
import type { Unsent } from "./unsent.svelte";

/** One byte more than any attachment may have: enough for the host to refuse it, without reading it all. */
const MOST_BYTES = 32 * 2 ** 20 + 1;

async function read(name: string, file: Blob): Promise<Attachment> {
  const address = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file.slice(0, MOST_BYTES));
  });
  return query("attachment", { type: "attach_data", name, data: address.split(",")[1] ?? "" });
}

export function attachFiles(files: Iterable<File>, unsent: Unsent): void {
  for (const file of files) unsent.attach(read(file.name, file));
}

export function attachPasted(event: ClipboardEvent, unsent: Unsent): void {
  const { files = [], types = [] } = event.clipboardData ?? {};
  // Office programs put a picture of the copied text beside the text itself.
  if (types.includes("text/plain") && types.includes("text/html")) return;
  if (files.length > 0) {
    event.preventDefault();
    attachFiles(files, unsent);
  } else if (!types.includes("text/plain") && navigator.userAgent.includes("Linux")) {
    unsent.attach(clipboardImages());
  }
}

/** WebKitGTK leaves an image out of the paste event, but lets the page ask for it during one. */
async function clipboardImages(): Promise<Attachment[]> {
  const items = (await navigator.clipboard.read()).filter(({ types }) => types.includes("image/png"));
  return Promise.all(items.map(async (item) => read(t.compose.pastedImage, await item.getType("image/png"))));
}
