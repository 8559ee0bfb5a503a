<script lang="ts">
  import Setting from "./Setting.svelte";

  interface Props {
    label: string;
    hint?: string;
    value: number | null;
    /** What an empty field means. Without it, a number is required. */
    placeholder?: string;
    min?: number;
    max?: number;
    step?: number | "any";
    /** Tells whether the value was saved. */
    save: (value: number | null) => Promise<boolean>;
  }
  const { label, hint, value, placeholder, min = 1, max = 1_000_000_000, step = 1, save }: Props = $props();

  async function onchange({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    if (!input.reportValidity()) return;
    if (!(await save(input.value === "" ? null : input.valueAsNumber))) input.value = String(value ?? "");
  }
</script>

<Setting {label} {hint}>
  {#snippet children(labelled)}
    <input
      class="field"
      type="number"
      required={!placeholder}
      {value}
      {placeholder}
      {min}
      {max}
      {step}
      {onchange}
      {...labelled}
    />
  {/snippet}
</Setting>
