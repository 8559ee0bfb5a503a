// A shortcut is written as "Mod+Shift+M", where Mod is ⌘ on macOS and Ctrl elsewhere.

export const mac = navigator.userAgent.includes("Mac");

export function shortcutLabel(shortcut: string): string {
  if (!mac) return shortcut.replace("Mod", "Ctrl").replaceAll("+", " ");
  return shortcut.replace("Mod+Shift+", "⇧⌘").replace("Mod+", "⌘");
}

/** The shortcut that a key press would be, or "". */
export function pressed({ key, metaKey, ctrlKey, shiftKey, altKey }: KeyboardEvent): string {
  const [command, other] = mac ? [metaKey, ctrlKey] : [ctrlKey, metaKey];
  if (altKey || other) return "";
  return `${command ? "Mod+" : ""}${shiftKey ? "Shift+" : ""}${key.toUpperCase()}`;
}
