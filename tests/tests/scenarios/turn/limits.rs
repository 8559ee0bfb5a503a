use std::time::Duration;

use berth_protocol::{CallOutcome, Request, TurnEnd};
use berth_tests::model::{Say, ScriptedModel};
use serde_json::json;

use super::stage::{Stage, allow, assert_has, done, echo, hang, limit_code, write};

async fn tireless() -> Stage {
    Stage::with(ScriptedModel::start(|_| Say::calls([echo("more")]).with_usage(400_000, 100)).await)
}

#[tokio::test]
async fn the_step_limit_ends_a_turn_that_can_then_continue() {
    let stage = tireless().await;
    assert_has(&stage.headless(&["--max-turns", "3"]).await.exits_with(124).stderr, "3 steps");
    assert_eq!((stage.model.requests().len(), stage.tools_called().len()), (3, 3));

    stage.settings(|settings| settings.limits.steps = 2);
    let mut chat = stage.attend().await;
    chat.send("go").await;
    assert_eq!(limit_code(chat.end().await), "step_limit");
    chat.request(Request::Continue { conversation: chat.id() }).await;
    assert_eq!(limit_code(chat.end().await), "step_limit");
    assert_eq!(chat.outcomes(), [CallOutcome::Ok; 4]);
    chat.host.shutdown().await;
}

#[tokio::test]
async fn tokens_cost_and_calls_of_one_tool_are_capped() {
    let mut stage = tireless().await;
    stage.settings(|settings| settings.limits.tokens = Some(500_000));
    assert_has(&stage.headless(&[]).await.exits_with(124).stderr, "500000 tokens");
    assert_eq!(stage.tools_called().len(), 2);

    stage.settings(|settings| settings.limits.calls_per_tool = Some(3));
    assert_has(&stage.headless(&[]).await.exits_with(124).stderr, "3 calls of fx_echo");
    assert_eq!(stage.tools_called().len(), 2 + 3);

    for (name, value) in stage.model.environment() {
        stage.sandbox.set_env(name, value);
    }
    stage.settings(|settings| settings.limits.cost_usd = Some(0.001));
    assert_has(
        &stage.headless(&["-M", "deepseek:deepseek-flash"]).await.exits_with(124).stderr,
        "cost limit",
    );
    assert_eq!(stage.tools_called().len(), 2 + 3 + 1);
}

#[tokio::test]
async fn the_same_failure_three_times_running_stops_the_turn() {
    let fail = |text: &str| Say::call("fx_fail", json!({ "text": text }));
    let stage = Stage::saying(["a", "a", "b", "a", "a", "a", "a"].map(fail)).await;
    assert_has(&stage.headless(&[]).await.exits_with(124).stderr, "failed three times");
    assert_eq!(stage.tools_called().len(), 6);
}

#[tokio::test]
async fn time_runs_out_during_a_call_but_not_during_a_question() {
    let stage = Stage::saying([Say::calls([write("a.txt")]), Say::calls([hang()]), done()]).await;
    stage.settings(|settings| settings.limits.turn_seconds = Some(8));
    let mut chat = stage.attend().await;
    chat.send("go").await;
    let (question, _) = chat.card().await;
    tokio::time::sleep(Duration::from_secs(9)).await;
    chat.answer(question, allow()).await;
    assert_eq!(limit_code(chat.end().await), "time_limit");
    assert_eq!(chat.outcomes(), [CallOutcome::Ok, CallOutcome::Cancelled]);
    chat.request(Request::Continue { conversation: chat.id() }).await;
    assert_eq!(chat.end().await, TurnEnd::Answered);
    chat.host.shutdown().await;
}

#[tokio::test]
async fn an_answer_that_is_cut_off_or_empty_is_not_passed_off_as_whole() {
    let stage = Stage::saying([Say::text("The first half").at_limit(), Say::text("")]).await;
    assert_has(&stage.headless(&[]).await.exits_with(124).stderr, "cut off");
    assert_has(&stage.headless(&[]).await.exits_with(1).stderr, "empty answer");
}
