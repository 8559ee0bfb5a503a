import { SvelteSet } from "svelte/reactivity";

/** What is unfolded. It is kept outside the rows, which are dropped as they scroll out of sight. */
export const unfolded = new SvelteSet<string>();

export function toggle(key: string): void {
  if (!unfolded.delete(key)) unfolded.add(key);
}
