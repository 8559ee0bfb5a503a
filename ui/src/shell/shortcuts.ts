const mac = navigator.userAgent.includes("Mac");

export const shortcutLabel = (key: string) => (mac ? `⌘${key}` : `Ctrl ${key}`);

/** The key that was pressed with the system's command key alone, or "". */
export function shortcutKey(event: KeyboardEvent): string {
  const command = mac ? event.metaKey : event.ctrlKey;
  return command && !event.altKey && !event.shiftKey ? event.key.toLowerCase() : "";
}
