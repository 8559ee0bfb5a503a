<script lang="ts">
  import type { DiffLine } from "../backend";
  import { scrollable } from "./scrollable";
  import { spellOut } from "./unseen";

  const { lines, bounded = false }: { lines: DiffLine[]; bounded?: boolean } = $props();
  const SIGNS = { same: "  ", removed: "− ", added: "+ " };
</script>

<div class={["diff mono", { bounded }]} {@attach scrollable}>
  {#each lines as line, index (index)}
    <div class="wrap {line.kind}">{SIGNS[line.kind]}{spellOut(line.text)}</div>
  {/each}
</div>

<style>
  .diff {
    overflow-x: hidden;
    border-radius: 7px;
    background: var(--sunk);
  }
  .wrap {
    padding: 0 8px 0 calc(8px + 2ch);
    text-indent: -2ch;
  }
  .same {
    color: var(--dim);
  }
  .removed {
    background: var(--bad-tint);
    color: var(--bad);
  }
  .added {
    background: var(--ok-tint);
    color: var(--ok);
  }
</style>
