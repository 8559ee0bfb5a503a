<script lang="ts">
  import { query, toProblem } from "../backend";
  import { dotted } from "../i18n/format";
  import { explain, t } from "../i18n/index.svelte";
  import { app } from "../state/app.svelte";
  import Arguments from "../tools/Arguments.svelte";
  import Output from "../tools/Output.svelte";
  import RunAgain from "../tools/RunAgain.svelte";
  import Diff from "../widgets/Diff.svelte";
  import Failure from "../widgets/Failure.svelte";
  import Loading from "../widgets/Loading.svelte";
  import { describeAllowedBy } from "./describe";
  import type { Call } from "./rows";

  const { call }: { call: Call } = $props();
  // Fetched again when the item is replaced, which is when its result arrives.
  const detail = $derived(
    query("call_detail", { type: "call_detail", conversation: app.conversation ?? "", item: call.id }),
  );
</script>

<div class="stack">
  {#await detail}
    <Loading />
  {:then { arguments: values, change, output }}
    <div class="labelled"><span class="dim">{t.chat.arguments}</span><Arguments {values} /></div>
    {#if change}<Diff lines={change.diff} bounded />{/if}
    {#if call.problem}
      <p class={["small wrap", { bad: call.outcome === "failed" }]}>{explain(call.problem)}</p>
    {/if}
    {#if output}<div class="labelled"><span class="dim">{t.chat.result}</span><Output {output} /></div>{/if}
    <RunAgain {call} {values} />
  {:catch error}
    <Failure problem={toProblem(error)} />
  {/await}
  <p class="small dim">{dotted(call.tool, describeAllowedBy(call.allowed_by))}</p>
</div>
