import { counted } from "./plural";

export const common = {
  cancel: "Cancel",
  dismiss: "Dismiss",
  save: "Save",
  remove: "Remove",
  retry: "Try again",
  copy: "Copy",
  copied: "Copied",
  loading: "Loading…",
  notNow: "Not now",
  optional: "optional",
  numberTooLong: (near: number) =>
    `The window cannot hold a number near ${near} exactly, so nothing was sent. berth mcp call can send it.`,
  notForForm: "The form cannot show all of these arguments, so they stay as JSON.",
  notAnObject: "The arguments must be a JSON object, between { and }.",
  notJson: (detail: string) => `This is not valid JSON. Check its quotes, commas and brackets. (${detail})`,
  tokens: (count: string) => `${count} tokens`,
  tools: (count: number) => counted(count, "tool"),
  stores: { keychain: "the system keychain", file: "a file that only you can read" },
};

export const shell = {
  notStarted: "Berth could not start",
  sidebar: "Sidebar",
  switchProject: "Switch project",
  noProject: "No project",
  noProjectHint: "Open a folder",
  recent: "Recent projects",
  openFolder: "Open Folder…",
  withoutProject: "Chat without a project",
  closeProject: "Close project",
  newChat: "New chat",
  conversations: "Conversations",
  noConversations: "Your chats will appear here.",
  today: "Today",
  yesterday: "Yesterday",
  running: "Running",
  waiting: "Waiting for you",
  settings: "Settings",
};
