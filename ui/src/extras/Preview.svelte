<script lang="ts">
  import { untrack } from "svelte";
  import type { ToolOutput } from "../backend";
  import { formatTime } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { Fetched } from "../state/fetched.svelte";
  import { act } from "../state/notices.svelte";
  import Output from "../tools/Output.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { fetchEntry, uriOf, type Entry, type Values } from "./library";

  const props: { entry: Entry; values: Values; updates: number } = $props();
  // It is made anew for other values. A new list of the same entries must not fetch it again.
  const { entry, values } = untrack(() => ({ entry: props.entry, values: props.values }));
  const isResource = entry.kind === "resources";
  const MOST_CHARACTERS = 64_000;

  let retries = $state(0);
  const updates = $derived(isResource ? props.updates : 0);

  function shortened({ is_error, parts }: ToolOutput): ToolOutput {
    const cut = (text: string) => ({
      text: text.slice(0, MOST_CHARACTERS),
      omitted_bytes: new Blob([text.slice(MOST_CHARACTERS)]).size,
    });
    return { is_error, parts: parts.map((part) => (part.type === "text" ? { ...part, ...cut(part.text) } : part)) };
  }

  const reading = new Fetched(async () => {
    void [updates, retries];
    return { output: await fetchEntry(entry, values), at: Date.now() };
  });
  const { value: fetched, problem } = $derived(reading);

  $effect(() => {
    if (!isResource) return;
    const request = { type: "follow_resource", server: entry.server, uri: uriOf(entry, values) } as const;
    const following = act({ ...request, follow: true });
    return () => following.then(() => act({ ...request, follow: false }));
  });
</script>

<Failure {problem} />
{#if fetched}<Output output={shortened(fetched.output)} />{/if}
<div class="row">
  <span class="grow small dim" role="status">
    {#if fetched}{t.extras.readAt(formatTime(fetched.at))}{:else if !problem}{t.common.loading}{/if}
  </span>
  <button class="button flat" onclick={() => (retries += 1)}>{t.extras.readAgain}</button>
</div>
