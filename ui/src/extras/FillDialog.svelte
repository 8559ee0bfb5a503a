<script lang="ts">
  import { onDestroy } from "svelte";
  import type { ToolOutput } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import Dialog from "../widgets/Dialog.svelte";
  import Failure from "../widgets/Failure.svelte";
  import ArgumentForm from "./ArgumentForm.svelte";
  import { fetchEntry, type Entry, type Values } from "./library";

  interface Props {
    entry: Entry;
    use: (values: Values, output: ToolOutput) => void;
    close: () => unknown;
  }
  const { entry, use, close }: Props = $props();
  const id = $props.id();
  const task = new Task();

  let closed = false;
  onDestroy(() => (closed = true));
  // The user asked for this form and is typing, so the first field takes the focus from the heading.
  $effect(() => document.getElementById(`${id}-0`)?.focus());

  async function submit(values: Values) {
    const output = await fetchEntry(entry, values);
    if (closed) return;
    use(values, output);
    close();
  }
</script>

<Dialog title={entry.title} lead={entry.description} oncancel={close}>
  <ArgumentForm {entry} {id} onsubmit={(values) => task.run(() => submit(values))} />
  <Failure problem={task.problem} />
  {#snippet footer()}
    <span class="tag">{entry.server}</span>
    <span class="grow"></span>
    <button class="button" onclick={close}>{t.common.cancel}</button>
    <button class="button primary" form={id} disabled={task.busy}>{t.extras.use[entry.kind]}</button>
  {/snippet}
</Dialog>
