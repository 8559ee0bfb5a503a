<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    /** What the menu is for, where its button does not say so. Only a screen reader tells it. */
    label?: string;
    class?: string;
    align?: "start" | "end";
    /** A menu that holds a text field is a dialog to a screen reader. */
    role?: "menu" | "dialog";
    trigger: Snippet;
    children: Snippet;
  }
  const { label, class: look = "button flat", align = "start", role = "menu", trigger, children }: Props = $props();
  const id = $props.id();
  const GAP = 6;

  let button: HTMLButtonElement;
  let popover: HTMLElement;
  let open = $state(false);

  const stops = () => [...popover.querySelectorAll<HTMLElement>("input, button:enabled")];

  // The side with more room is used, and the edge at the button stays put when the content changes.
  function place() {
    const box = button.getBoundingClientRect();
    const below = innerHeight - box.bottom >= Math.min(box.top, 320);
    Object.assign(popover.style, {
      top: below ? `${box.bottom + GAP}px` : "auto",
      bottom: below ? "auto" : `${innerHeight - box.top + GAP}px`,
      left: align === "start" ? `${box.left}px` : "auto",
      right: align === "end" ? `${innerWidth - box.right}px` : "auto",
      maxHeight: `${Math.min(440, (below ? innerHeight - box.bottom : box.top) - 3 * GAP)}px`,
    });
  }

  function close(byKeyboard: boolean) {
    popover.hidePopover();
    button.focus({ focusVisible: byKeyboard });
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Escape" || event.key === "Tab") {
      event.preventDefault();
      close(true);
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const all = stops();
      const next = all.findIndex((stop) => stop === document.activeElement) + (event.key === "ArrowDown" ? 1 : -1);
      all.at(next % all.length)?.focus();
    }
  }

  // Caught on the way down, since the item's own handler may remove the menu.
  function onclickcapture({ target, detail }: MouseEvent) {
    if (target instanceof Element && target.closest("button")) close(detail === 0);
  }
</script>

<svelte:window onresize={() => open && place()} />

<button
  bind:this={button}
  type="button"
  class={look}
  id="{id}-button"
  aria-haspopup={role}
  aria-expanded={open}
  popovertarget={id}
>
  {#if label}<span class="unseen">{label}</span>{/if}
  {@render trigger()}
</button>
<div
  bind:this={popover}
  {id}
  {role}
  popover="auto"
  tabindex="-1"
  aria-labelledby="{id}-button"
  onbeforetoggle={place}
  ontoggle={(event) => (open = event.newState === "open")}
  {onkeydown}
  {onclickcapture}
>
  {#if open}
    <div {@attach () => stops()[0]?.focus()}>{@render children()}</div>
  {/if}
</div>

<style>
  button {
    position: relative;
  }
  [popover] {
    min-width: 228px;
    max-width: 340px;
    margin: 0;
    padding: 5px;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--raised);
    color: var(--text);
    font-size: 13px;
    font-weight: 400;
    box-shadow: 0 8px 28px #0003;
  }
  [popover]:empty {
    visibility: hidden;
  }
  [popover] :global(hr) {
    margin: 5px -5px;
    border: 0;
    border-top: 1px solid var(--line);
  }
  [popover] :global(.caption) {
    padding-top: 6px;
  }
</style>
