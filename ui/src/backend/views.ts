// The seam with the Rust side for views: the main window opens them, and each one's window asks for the rest.

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type { Problem, ViewRequest } from "./protocol.generated";

/** Gives the view's addresses, and opens nothing, unless all of them are `allowed`. */
export const openView = (conversation: string, item: number, allowed: string[]) =>
  invoke<string[]>("open_view", { conversation, item, allowed });

export const onShowChat = (handle: () => void) => listen("show-chat", handle);

/** For a view's window, which may use no Tauri command. It rejects with a `Problem`. */
export async function askHost<Value = null>(request: ViewRequest): Promise<Value> {
  const response = await fetch("/request", { method: "POST", body: JSON.stringify(request) });
  const outcome = (await response.json()) as { Ok: Value } | { Err: Problem };
  if ("Err" in outcome) throw outcome.Err;
  return outcome.Ok;
}
