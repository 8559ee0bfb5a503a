<script lang="ts">
  import { t } from "../i18n/index.svelte";
</script>

<p class="dim" role="status">{t.common.loading}</p>

<style>
  /* Most waits are over before it shows, so it does not flash. */
  p {
    animation: late 250ms;
  }
  @keyframes late {
    from,
    to {
      visibility: hidden;
    }
  }
</style>
