<script lang="ts">
  import { untrack } from "svelte";
  import { query, type ToolOutput, type ToolView } from "../backend";
  import { formatDuration, formatJson } from "../i18n/format";
  import { t } from "../i18n/index.svelte";
  import { Task } from "../state/notices.svelte";
  import Failure from "../widgets/Failure.svelte";
  import { submitting, verbatim } from "../widgets/forms";
  import { parseArguments, type JsonObject } from "./json";
  import Output from "./Output.svelte";
  import { showValue, toArguments, toEntries, toFields, type FieldProblem } from "./schema-form";

  const { server, tool, initial }: { server: string; tool: ToolView; initial: JsonObject } = $props();
  const id = $props.id();

  const fields = $derived(toFields(tool.input_schema));
  const task = new Task();
  let entries = $state(untrack(() => toEntries(fields, initial)));
  /** The text while the arguments are edited as JSON. */
  let json = $state(untrack(() => (fitsForm(initial) ? null : formatJson(initial))));
  let problems = $state.raw<ReadonlyMap<string, FieldProblem>>();
  let result = $state.raw<{ output: ToolOutput; milliseconds: number } | null>(null);

  /** The form would drop an empty text, and an argument that the schema does not name. */
  function fitsForm(values: JsonObject): boolean {
    const kept = toArguments(fields, toEntries(fields, values)).values;
    return Object.entries(values).every(([name, value]) => formatJson(kept[name]) === formatJson(value));
  }

  async function run() {
    const read = json === null ? toArguments(fields, entries) : { values: parseArguments(json), problems: undefined };
    problems = read.problems;
    result = null;
    if (problems?.size) return;
    const started = performance.now();
    const output = await query("output", { type: "run_tool", server, tool: tool.name, arguments: read.values });
    result = { output, milliseconds: performance.now() - started };
  }

  async function switchEditor() {
    if (json !== null) {
      const values = parseArguments(json);
      if (!fitsForm(values)) throw new Error(t.common.notForForm);
      entries = toEntries(fields, values);
    }
    json = json === null ? formatJson(toArguments(fields, entries).values) : null;
    problems = undefined;
  }
</script>

<form class="stack" aria-label={tool.name} onsubmit={submitting(() => task.run(run))}>
  {#if json !== null}
    <textarea class="field mono" rows="6" aria-label={t.approval.editLabel} bind:value={json} {...verbatim}></textarea>
  {:else if fields.length > 0}
    <div class="pairs">
      {#each fields as field, index (field.name)}
        {const problem = $derived(problems?.get(field.name))}
        {const shared = $derived({
          id: `${id}-${index}`,
          "aria-required": field.required,
          "aria-invalid": !!problem,
          "aria-describedby": `${id}-${index}-note`,
        })}
        <span class="name small wrap"><label for={shared.id}>{field.name}</label>{field.required ? " *" : ""}</span>
        <div>
          {#if field.kind === "choice"}
            <select class="field mono" {...shared} bind:value={entries[field.name]}>
              <option value="">{t.tools.unset}</option>
              {#each field.choices as choice, index (index)}<option value={JSON.stringify(choice)}>
                  {showValue(choice)}
                </option>{/each}
            </select>
          {:else}
            <textarea
              class="field mono"
              rows={Math.min((entries[field.name] ?? "").split("\n").length, 8)}
              placeholder={field.placeholder || (field.required ? "" : t.common.optional)}
              {...shared}
              bind:value={entries[field.name]}
              {...verbatim}></textarea>
          {/if}
          <p id={shared["aria-describedby"]} class="note {problem ? 'bad' : 'dim'}">
            {problem ? t.tools.fieldProblems[problem] : field.description}
          </p>
        </div>
      {/each}
    </div>
  {/if}
  <div class="row">
    <button class="button primary" disabled={task.busy}>{task.busy ? t.tools.running : t.tools.run}</button>
    <button type="button" class="button flat" onclick={() => task.run(switchEditor)}>
      {json === null ? t.tools.asJson : t.tools.asForm}
    </button>
    <span class="grow"></span>
    {#if result}
      {const outcome = $derived(result.output.is_error ? "failed" : "ok")}
      <span class="small {outcome === 'ok' ? 'ok' : 'bad'}" role="status" data-outcome={outcome}>
        {t.chat.outcomes[outcome]} · {formatDuration(result.milliseconds)}
      </span>
    {/if}
  </div>
  <Failure problem={task.problem} />
  {#if result}<Output output={result.output} />{/if}
</form>

<style>
  .pairs {
    gap: 8px;
    align-items: start;
  }
  .name {
    min-width: 72px;
    padding-top: 7px;
  }
  textarea {
    padding-block: 5px;
  }
  .pairs textarea {
    resize: none;
  }
  .note:not(:empty) {
    margin-top: 2px;
    font-size: 12px;
  }
</style>
