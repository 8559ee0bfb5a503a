// What the window shows, which the host need not know.

import { act } from "./notices.svelte";

type SettingsSection = "models" | "approvals" | "limits" | "trust" | "signIns" | "general";

class View {
  page = $state<"chat" | "servers" | "settings">("chat");
  server = $state<string | null>(null);
  settingsSection = $state<SettingsSection>("models");
  toolFilter = $state("");
  tracing = $state(false);
  /** The palette is open. */
  searching = $state(false);
  firstRunSkipped = $state(false);
  /** Rises each time the composer should take the focus. */
  focusRequests = $state(0);

  showServers(server: string | null = this.server, toolFilter = ""): void {
    this.page = "servers";
    this.toolFilter = toolFilter;
    this.server = server;
  }

  showSettings(section: SettingsSection = this.settingsSection): void {
    this.page = "settings";
    this.settingsSection = section;
  }

  async showChat(conversation: string | null): Promise<void> {
    if (await act({ type: "open_conversation", conversation })) this.showComposer();
  }

  /** Shows a conversation of any project, at one of its messages or at its end. */
  async goTo(conversation: string, item: number | null = null): Promise<void> {
    if (await act({ type: "go_to_conversation", conversation, item })) this.showComposer();
  }

  showComposer(): void {
    this.page = "chat";
    this.tracing = false;
    this.focusRequests += 1;
  }
}

export const view = new View();
