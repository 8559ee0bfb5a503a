import { mount, unmount } from "svelte";
import { report } from "../state/notices.svelte";

let dialog: object | null = null;

function close(): void {
  if (dialog) unmount(dialog).catch(report);
  dialog = null;
}

/** Shows how a server's tools changed. The dialog belongs to no page, as the chat and the sidebar open it too. */
export function reviewTools(server: string): void {
  import("./ToolReviewDialog.svelte").then(({ default: ToolReviewDialog }) => {
    close();
    dialog = mount(ToolReviewDialog, { target: document.body, props: { server, close } });
  }, report);
}
