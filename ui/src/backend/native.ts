// The system's own menus and notifications, which take their words from the page.

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";

export type MenuEntry =
  | { type: "command"; id: string; label: string; accelerator?: string; enabled: boolean }
  | { type: "system"; role: string; label: string }
  | { type: "separator" };

export interface MenuGroup {
  id: string;
  label: string;
  entries: MenuEntry[];
}

export const setMenus = (groups: MenuGroup[]) => invoke("set_menus", { groups });
export const wordNotifications = (waiting: string) => invoke("word_notifications", { waiting });
export const quit = () => invoke("quit");

export const onMenuChoice = (handle: (id: string) => void) =>
  listen<string>("menu-choice", (event) => handle(event.payload));
export const onNotificationClick = (handle: (conversation: string) => void) =>
  listen<string>("go-to-conversation", (event) => handle(event.payload));
