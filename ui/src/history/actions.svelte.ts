// What can be done to a conversation, from its menu or by a command.

import { saveExport, type ConversationSummary, type ExportFormat } from "../backend";
import { app } from "../state/app.svelte";
import { act, report } from "../state/notices.svelte";
import { view } from "../state/view.svelte";

/** Well within the minute for which the host keeps a deleted conversation. */
const UNDO_MS = 30_000;

export interface Deleted {
  id: string;
  title: string;
  wasShown: boolean;
}

class History {
  /** The conversation whose title is being edited. */
  renaming = $state<string | null>(null);
  /** Deletions that can still be undone, oldest first. */
  deleted = $state.raw<Deleted[]>([]);

  togglePin({ id, pinned }: ConversationSummary): void {
    act({ type: "pin_conversation", conversation: id, pinned: !pinned });
  }

  export({ id }: ConversationSummary, format: ExportFormat): void {
    saveExport(id, format).catch(report);
  }

  async delete({ id, title }: ConversationSummary): Promise<void> {
    const deleted = { id, title, wasShown: id === app.conversation };
    if (!(await act({ type: "delete_conversation", conversation: id }))) return;
    this.deleted = [...this.deleted, deleted];
    setTimeout(() => this.#withdraw(deleted), UNDO_MS);
  }

  async restore(deleted: Deleted): Promise<void> {
    this.#withdraw(deleted);
    const restored = await act({ type: "restore_conversation", conversation: deleted.id });
    if (restored && deleted.wasShown) await view.goTo(deleted.id);
  }

  erase(deleted: Deleted): void {
    this.#withdraw(deleted);
    act({ type: "erase_conversation", conversation: deleted.id });
  }

  #withdraw(deleted: Deleted): void {
    this.deleted = this.deleted.filter((other) => other !== deleted);
  }
}

export const history = new History();
