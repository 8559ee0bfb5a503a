<script lang="ts" generics="Value extends string">
  import Setting from "./Setting.svelte";

  interface Props {
    label: string;
    hint?: string;
    value: Value;
    choices: Record<Value, string>;
    /** Tells whether the value was saved. */
    save: (value: Value) => Promise<boolean>;
  }
  const { label, hint, value, choices, save }: Props = $props();

  async function onchange({ currentTarget: select }: { currentTarget: HTMLSelectElement }) {
    if (!(await save(select.value as Value))) select.value = value;
  }
</script>

<Setting {label} {hint}>
  {#snippet children(labelled)}
    <select class="field" {value} {onchange} {...labelled}>
      {#each Object.entries(choices) as [choice, text] (choice)}<option value={choice}>{text}</option>{/each}
    </select>
  {/snippet}
</Setting>
