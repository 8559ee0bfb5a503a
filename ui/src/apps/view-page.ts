// The beginning of a view's window.

import { mount } from "svelte";
import type { ViewStart, ViewState } from "../backend";
import { askHost } from "../backend/views";
import { useLanguage } from "../i18n/index.svelte";
import ViewWindow from "./ViewWindow.svelte";

export async function startView(): Promise<void> {
  const [start, first] = await Promise.all([
    askHost<ViewStart>({ type: "start" }),
    askHost<ViewState>({ type: "watch", seen: null }),
  ]);
  await useLanguage(first.language);
  const address = new URLSearchParams(location.search).get("frame") ?? "";
  mount(ViewWindow, { target: document.body, props: { start, first, address } });
}
