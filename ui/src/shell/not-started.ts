import { mount } from "svelte";
import { toProblem, type Problem, type Settings } from "../backend";
import { useLanguage } from "../i18n/index.svelte";
import NotStarted from "./NotStarted.svelte";

/** When the host cannot start, a subscription is refused with the problem and the user's settings. */
export async function showFailure(error: unknown): Promise<void> {
  const { problem = toProblem(error), settings } = error as { problem?: Problem; settings?: Settings };
  document.documentElement.dataset.theme = settings?.theme ?? "system";
  await useLanguage(settings?.language ?? "system");
  mount(NotStarted, { target: document.body, props: { problem } });
}
