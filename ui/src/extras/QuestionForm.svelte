<script lang="ts">
  import { untrack, type Snippet } from "svelte";
  import type { JsonValue } from "../backend";
  import { t } from "../i18n/index.svelte";
  import type { JsonObject } from "../tools/json";
  import { submitting, verbatim } from "../widgets/forms";
  import { readForm, toFormFields, type Fault, type FormField } from "./form";

  interface Props {
    schema: JsonValue;
    onsubmit: (values: JsonObject) => void;
    children: Snippet;
  }
  const { schema, onsubmit, children }: Props = $props();
  const id = $props.id();
  const EXAMPLES = { email: "", uri: "https://", date: "YYYY-MM-DD", "date-time": "YYYY-MM-DDThh:mm:ssZ" };

  // A question never changes.
  const fields = untrack(() => toFormFields(schema));
  const entered = $state(fields.map(({ initial }) => initial));
  let checked = $state(false);
  const read = $derived(readForm(fields, $state.snapshot(entered)));

  const describe = (fault: Fault) =>
    "bound" in fault ? t.extras.bounds[fault.type](fault.bound) : t.extras.faults[fault.type];
  const placeholderOf = ({ initial, format }: FormField) => String(initial) || (format ? EXAMPLES[format] : "");
  const chosen = (index: number) => [entered[index]].flat().filter((value) => typeof value === "string");

  function toggle(index: number, value: string, on: boolean) {
    entered[index] = [...chosen(index).filter((other) => other !== value), ...(on ? [value] : [])];
  }

  function submit() {
    checked = true;
    const first = read.faults.findIndex(Boolean);
    if (first < 0) return onsubmit(read.values);
    const control = document.getElementById(`${id}-${first}`);
    control?.focus();
    control?.scrollIntoView({ block: "center" });
  }
</script>

<form class="stack" novalidate onsubmit={submitting(submit)}>
  <div class="fields">
    {#each fields as field, index (field.name)}
      {const fault = $derived(checked ? read.faults[index] : null)}
      {const control = $derived({
        id: `${id}-${index}`,
        "aria-labelledby": `${id}-${index}-title`,
        "aria-describedby": `${id}-${index}-note`,
      })}
      {const validity = $derived({ "aria-required": field.required, "aria-invalid": !!fault })}
      <div class="labelled">
        <span class="wrap">
          <label id={control["aria-labelledby"]} for={control.id}>{field.title}</label>{field.required ? " *" : ""}
        </span>
        {#if field.kind === "switch"}
          <label class="row choices">
            <input
              type="checkbox"
              {...control}
              checked={entered[index] === true}
              onchange={(event) => (entered[index] = event.currentTarget.checked)}
            />{t.extras.yes}
          </label>
        {:else if field.kind === "many"}
          <div class="row wrapping choices bounded" role="group" tabindex="-1" {...control}>
            {#each field.choices as { value, title }, position (position)}
              <label class="row">
                <input
                  type="checkbox"
                  checked={chosen(index).includes(value)}
                  onchange={(event) => toggle(index, value, event.currentTarget.checked)}
                />{title}
              </label>
            {/each}
          </div>
        {:else if field.kind === "one"}
          <select class="field" {...control} {...validity} bind:value={entered[index]}>
            {#if field.initial === ""}<option value="">{t.extras.choose}</option>{/if}
            {#each field.choices as { value, title }, position (position)}<option {value}>{title}</option>{/each}
          </select>
        {:else}
          <input
            class="field"
            placeholder={placeholderOf(field)}
            {...control}
            {...validity}
            {...verbatim}
            bind:value={entered[index]}
          />
        {/if}
        <p id={control["aria-describedby"]} class="note wrap {fault ? 'bad' : 'dim'}">
          {fault ? describe(fault) : field.description}
        </p>
      </div>
    {/each}
  </div>
  {@render children()}
</form>

<style>
  .fields {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(250px, 100%), 1fr));
    gap: 10px 16px;
  }
  .choices {
    min-height: 32px;
    gap: 2px 14px;
  }
  label.row {
    gap: 6px;
  }
  .note {
    font-size: 12px;
  }
</style>
