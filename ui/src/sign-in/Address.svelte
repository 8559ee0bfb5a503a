<script lang="ts">
  import CopyButton from "../widgets/CopyButton.svelte";

  const { label, url }: { label: string; url: string } = $props();
  const id = $props.id();
</script>

<div class="labelled">
  <label for={id}>{label}</label>
  <div class="row well">
    <input {id} class="grow mono" readonly value={url} onfocus={(event) => event.currentTarget.select()} /><CopyButton
      text={url}
    />
  </div>
</div>

<style>
  .well {
    padding: 4px 4px 4px 10px;
  }
  input {
    padding: 0;
    border: 0;
    background: none;
    text-overflow: ellipsis;
  }
</style>
