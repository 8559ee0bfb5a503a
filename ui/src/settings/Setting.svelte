<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    label: string;
    hint?: string;
    /** The control, given the attributes that tie it to its label. */
    children: Snippet<[{ id: string; "aria-describedby": string }]>;
  }
  const { label, hint, children }: Props = $props();
  const id = $props.id();
</script>

<div class="row setting">
  <div class="grow">
    <label for={id}>{label}</label>
    <p id="{id}-hint" class="small dim">{hint}</p>
  </div>
  <div class="control">{@render children({ id, "aria-describedby": `${id}-hint` })}</div>
</div>

<style>
  div.setting {
    gap: 20px;
    padding: 10px 14px;
  }
  .control {
    flex: none;
    width: 200px;
  }
</style>
