<!-- An attachment, by name. -->
<script lang="ts">
  import FileText from "@lucide/svelte/icons/file-text";
  import X from "@lucide/svelte/icons/x";
  import { t } from "../i18n/index.svelte";
  import { spellOut } from "../widgets/unseen";

  const { name, picture, remove }: { name: string; picture?: string; remove?: () => void } = $props();
</script>

<li class="row small" title={name}>
  {#if picture}<img src={picture} alt="" />{:else}<FileText color="var(--dim)" />{/if}
  <bdi class="cut">{spellOut(name)}</bdi>
  {#if remove}
    <button type="button" class="button flat square compact" aria-label={t.compose.remove(name)} onclick={remove}>
      <X />
    </button>
  {/if}
</li>

<style>
  li {
    gap: 6px;
    max-width: 260px;
    height: 34px;
    padding: 0 9px;
    border: 1px solid var(--line);
    border-radius: 8px;
  }
  img {
    flex: none;
    width: 26px;
    height: 26px;
    margin-left: -5px;
    border-radius: 5px;
    object-fit: cover;
  }
  button {
    margin: 0 -5px 0 -2px;
  }
</style>
