import { t } from "../i18n/index.svelte";

/** "Today", "Yesterday" or the date. */
export function dayOf(milliseconds: number): string {
  const [date, now] = [new Date(milliseconds), new Date()];
  const yesterday = new Date(now.getFullYear(), now.getMonth(), now.getDate() - 1);
  if (date.toDateString() === now.toDateString()) return t.shell.today;
  if (date.toDateString() === yesterday.toDateString()) return t.shell.yesterday;
  return formatFor(date.getFullYear() !== now.getFullYear()).format(date);
}

const formats: Record<string, Intl.DateTimeFormat> = {};

/** Making a format costs far more than using one. */
function formatFor(withYear: boolean): Intl.DateTimeFormat {
  const options = { year: withYear ? "numeric" : undefined, month: "long", day: "numeric" } as const;
  return (formats[`${t.locale} ${withYear}`] ??= new Intl.DateTimeFormat(t.locale, options));
}
