// The one seam with the Rust side.

import { Channel, invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import { t } from "../i18n/index.svelte";
import { roundedNumberIn } from "./numbers";
import type { Attachment, ExportFormat, NumberedEvent, Problem, Reply, Request } from "./protocol.generated";

export type * from "./protocol.generated";

type Replies = { [R in Reply as R["type"]]: R extends { value: infer Value } ? Value : never };

/** A call with a rounded id would act on the wrong thing, so it is not sent. */
function post<Answer>(request: Request): Promise<Answer> {
  const rounded = roundedNumberIn(request);
  if (rounded !== undefined) throw new Error(t.common.numberTooLong(rounded));
  return invoke("request", { request });
}

/** Sends a request whose effect arrives as events. */
export async function send(request: Request): Promise<void> {
  await post(request);
}

/** Sends a request, and gives the value of the reply that it is known to have. */
export async function query<Kind extends keyof Replies>(kind: Kind, request: Request): Promise<Replies[Kind]> {
  const reply = await post<{ type: string; value: Replies[Kind] }>(request);
  if (reply.type !== kind) throw new Error(`${request.type} was answered with ${reply.type}, not ${kind}.`);
  return reply.value;
}

/** A new subscription ends the one before it. */
export function subscribe(onBatch: (batch: NumberedEvent[]) => void): Promise<void> {
  return invoke("subscribe", {
    channel: new Channel<string>((text) => {
      onBatch(JSON.parse(text) as NumberedEvent[]);
    }),
  });
}

export const pickFolder = () => invoke("pick_folder");
export const openLink = (url: string) => invoke("open_link", { url });
export const openInEditor = (file: string, line: number) => invoke("open_in_editor", { file, line });
export const setZoom = async (factor: number) =>
  (await import("@tauri-apps/api/webview")).getCurrentWebview().setZoom(factor);
export const saveExport = (conversation: string, format: ExportFormat) =>
  invoke("save_export", { conversation, format });

export const onDragHover = (handle: (hovering: boolean) => void) =>
  listen<boolean>("drag-hover", (event) => handle(event.payload));
export const onAttached = (handle: (attachment: Attachment) => void) =>
  listen<Attachment>("attached", (event) => handle(event.payload));
export const onProblem = (handle: (problem: Problem) => void) =>
  listen<Problem>("problem", (event) => handle(event.payload));

/** Commands reject with a `Problem`. Anything else that is thrown is put in that form. */
export function toProblem(error: unknown): Problem {
  if (typeof error === "object" && error !== null && "code" in error && "params" in error) return error as Problem;
  return { code: "", params: {}, message: error instanceof Error ? error.message : String(error) };
}
