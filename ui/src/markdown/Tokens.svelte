<script lang="ts">
  import type { Token } from "marked";
  import { t } from "../i18n/index.svelte";
  import Link from "../widgets/Link.svelte";
  import { scrollable } from "../widgets/scrollable";
  import Code from "./Code.svelte";
  import { known } from "./lex";
  import { decodeEntities, isEmbeddedImage, linkTarget } from "./text";
  import Tokens from "./Tokens.svelte";

  const { tokens, depth }: { tokens: Token[]; depth: number } = $props();
  const DEEPEST = 32;
</script>

{#snippet inner(children: Token[])}<Tokens tokens={children} depth={depth + 1} />{/snippet}

{#each known(tokens) as token, index (index)}
  {#if depth > DEEPEST}
    {token.raw}
  {:else if token.type === "text"}
    {#if token.tokens}{@render inner(token.tokens)}{:else}{decodeEntities(token.text)}{/if}
  {:else if token.type === "paragraph"}
    <p>{@render inner(token.tokens)}</p>
  {:else if token.type === "strong" || token.type === "em" || token.type === "del" || token.type === "blockquote"}
    <svelte:element this={token.type}>{@render inner(token.tokens)}</svelte:element>
  {:else if token.type === "codespan"}
    <code>{token.text}</code>
  {:else if token.type === "heading"}
    <svelte:element this={`h${Math.min(token.depth + 1, 6)}`}>{@render inner(token.tokens)}</svelte:element>
  {:else if token.type === "list"}
    <svelte:element this={token.ordered ? "ol" : "ul"} start={token.start === "" ? undefined : token.start}>
      {#each token.items as item, index (index)}<li class={{ task: item.task }}>{@render inner(item.tokens)}</li>{/each}
    </svelte:element>
  {:else if token.type === "checkbox"}
    <input type="checkbox" checked={token.checked} aria-label={t.chat.outcomes.ok} disabled />
  {:else if token.type === "code"}
    <Code text={token.text} language={token.lang ?? ""} />
  {:else if token.type === "table"}
    <div class="table" {@attach scrollable}>
      <table>
        <thead>
          <tr>
            {#each token.header as cell, index (index)}<th style:text-align={cell.align}>
                {@render inner(cell.tokens)}
              </th>{/each}
          </tr>
        </thead>
        <tbody>
          {#each token.rows as row, index (index)}
            <tr>
              {#each row as cell, index (index)}<td style:text-align={cell.align}>
                  {@render inner(cell.tokens)}
                </td>{/each}
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
  {:else if token.type === "link"}
    {const url = $derived(linkTarget(token.href))}
    {#if url}<Link {url}>{@render inner(token.tokens)}</Link>{:else}{@render inner(token.tokens)}{/if}
  {:else if token.type === "image"}
    {const url = $derived(linkTarget(token.href))}
    {#if isEmbeddedImage(token.href)}
      <img src={token.href} alt={token.text} />
    {:else if url}
      <Link {url}>{token.text || t.chat.image} ({new URL(url).host})</Link>
    {:else}
      {token.text}
    {/if}
  {:else if token.type === "br" || (token.type === "html" && /^<br\s*\/?>$/i.test(token.raw))}
    <br />
  {:else if token.type === "hr"}
    <hr />
  {:else if token.type === "html" && token.block}
    <p class="wrap">{token.raw.trimEnd()}</p>
  {:else if token.type === "html" || token.type === "escape"}
    {token.text}
  {/if}
{/each}
