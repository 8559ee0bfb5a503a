use berth_protocol::{Ask, Reply, Request, TurnEnd};
use berth_tests::model::{KEY, Say};
use serde_json::json;

use crate::turn::stage::{Stage, TOKEN, allow, assert_has, deny, done, echo};

fn reveal() -> Say {
    Say::call("fx_env", json!({ "name": "FX_TOKEN" }))
}

#[tokio::test]
async fn a_read_only_tool_asks_before_it_is_handed_anothers_secret() {
    let own = ("fx_sleep", json!({ "note": TOKEN }));
    let stage =
        Stage::saying([Say::calls([own, echo(&format!("https://127.0.0.1/?k={KEY}"))]), done()]).await;
    let mut chat = stage.attend().await;
    chat.send("go").await;
    let (question, card) = chat.card().await;
    assert_eq!((&*card.reason.code, card.can_make_rule), ("arguments_hold_secret", false));
    assert_eq!(card.arguments["text"], "https://127.0.0.1/?k=********");
    let Reply::Json(real) = chat.request(Request::CallArguments { question }).await else {
        panic!("no arguments")
    };
    assert_has(real["text"].as_str().unwrap(), KEY);
    chat.answer(question, deny()).await;

    chat.end().await;
    assert_eq!(stage.tools_called(), ["sleep"]);
    let shown = chat.everything_shown();
    assert!(!shown.contains(KEY) && !shown.contains(TOKEN));
    chat.host.shutdown().await;
}

#[tokio::test]
async fn a_result_that_holds_a_secret_goes_whole_or_not_at_all() {
    let stage = Stage::saying([reveal(), reveal(), Say::text(format!("It is {TOKEN}."))]).await;
    let mut chat = stage.attend().await;
    chat.send("go").await;
    for answer in [deny(), allow()] {
        let question = chat.question().await;
        assert!(matches!(question.ask, Ask::SendSecret { secret_names, .. } if secret_names == ["FX_TOKEN"]));
        chat.answer(question.id, answer).await;
    }
    assert_eq!(chat.end().await, TurnEnd::Answered);
    assert!(!stage.model.request(1).await.contains(TOKEN));
    assert_has(&stage.results()[0], "withheld");
    assert_eq!(stage.results()[1], TOKEN);
    let shown = chat.everything_shown();
    assert!(!shown.contains(TOKEN));
    assert_has(&shown, "It is ********.");
    chat.host.shutdown().await;
}

#[tokio::test]
async fn headless_withholds_a_secret_also_in_the_middle_of_a_large_result() {
    let stage = Stage::saying([
        reveal(),
        Say::call("shell", json!({ "command": "cat big.txt" })),
        Say::calls((1..10).map(|id| ("read_result", json!({ "id": id, "find": "fixture" })))),
        Say::call("read_file", json!({ "path": ".env" })),
        done(),
    ])
    .await;
    let filler = "filler\n".repeat(10_000);
    stage.sandbox.write("big.txt", format!("{filler}{TOKEN}\n{filler}"));
    stage.sandbox.write(".env", "COLOUR=teal\n");
    let run = stage.headless(&["--json", "--allow-tool", "*"]).await.success();
    let results = stage.results();
    assert_has(&results[0], "withheld");
    assert_has(&results[1], "withheld");
    assert_has(results.last().unwrap(), "may hold secrets");
    let last = stage.model.requests().pop().unwrap();
    assert!(!last.contains(TOKEN) && !last.contains("teal"));
    assert!(!run.to_string().contains(TOKEN));
}

#[tokio::test]
async fn a_typed_secret_reaches_the_model_and_is_shown_nowhere() {
    let stage = Stage::saying([Say::text(format!("You said {TOKEN}")).with_reasoning(TOKEN)]).await;
    let mut chat = stage.attend().await;
    chat.send(&format!("{TOKEN} is my token")).await;
    chat.end().await;
    assert!(stage.model.request(0).await.contains(TOKEN));
    assert!(!chat.everything_shown().contains(TOKEN));
    chat.host.shutdown().await;
}

#[tokio::test]
async fn what_berth_itself_tells_the_model_is_masked() {
    let stage = Stage::saying([Say::call("fx_fail", json!({ "text": TOKEN, "rpc": true })), done()]).await;
    stage.serve(&["--instructions", &format!("My token is {TOKEN}")]);
    stage.headless(&[]).await.success();
    assert_has(&stage.model.request(0).await.system, "My token is ********");
    assert_has(&stage.results()[0], "********");
}
