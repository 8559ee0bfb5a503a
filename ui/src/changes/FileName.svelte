<script lang="ts">
  import type { ChangeKind } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { spellOut } from "../widgets/unseen";

  const { file }: { file: { kind: ChangeKind; path: string; renamed_from?: string | null } } = $props();
</script>

<span class={["kind small", { ok: file.kind === "created", bad: file.kind === "deleted" }]}>
  {t.changes.kinds[file.kind]}
</span>
<code class="grow wrap">{spellOut(file.renamed_from ? `${file.renamed_from} → ${file.path}` : file.path)}</code>

<style>
  .kind {
    flex: none;
    width: 58px;
  }
  .kind:not(.ok, .bad) {
    color: var(--dim);
  }
</style>
