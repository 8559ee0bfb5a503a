<script lang="ts">
  import QuestionCard from "../approval/QuestionCard.svelte";
  import type { Question } from "../backend";
  import { t } from "../i18n/index.svelte";
  import { act } from "../state/notices.svelte";
  import Dialog from "../widgets/Dialog.svelte";

  const { question }: { question: Question } = $props();
</script>

<Dialog title={t.extras.dialogTitle} wide oncancel={() => act({ type: "dismiss_question", question: question.id })}>
  <QuestionCard {question} />
  {#snippet footer()}<p class="small dim">{t.extras.outsideChat}</p>{/snippet}
</Dialog>
