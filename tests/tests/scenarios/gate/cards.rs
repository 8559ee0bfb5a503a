use berth_protocol::{
    AllowedBy, Answer, CallOutcome, Condition, DiffKind, Effect, NewRule, Reach, Request, Rule, TurnEnd,
};
use berth_tests::model::{Say, ScriptedModel};
use serde_json::json;

use crate::turn::stage::{Chat, Stage, allow, assert_has, deny, done, echo, write};

fn with_rule(reach: Reach, condition: Option<Condition>, max_per_turn: Option<u32>) -> Answer {
    Answer::Allow { arguments: None, rule: Some(NewRule { reach, condition, max_per_turn }) }
}

fn edited(path: &str) -> Answer {
    Answer::Allow { arguments: Some(write(path).1), rule: None }
}

pub async fn add_rule(chat: &Chat, effect: Effect, server: Option<&str>, condition: Option<Condition>) {
    let server = server.map(str::to_owned);
    let (tool, fingerprint, project, conversation, max_per_turn) = Default::default();
    let rule =
        Rule { id: 0, effect, server, tool, fingerprint, project, conversation, condition, max_per_turn };
    chat.request(Request::AddRule { rule }).await;
}

#[tokio::test]
async fn a_change_waits_for_allow_and_a_denial_carries_its_note() {
    let stage = Stage::saying([Say::calls([write("a.txt"), write("b.txt")]), done()]).await;
    stage.sandbox.write("a.txt", "before\n");
    let mut chat = stage.attend().await;
    chat.send("go").await;
    let (question, card) = chat.card().await;
    let diff: Vec<_> = card.change.unwrap().diff.into_iter().map(|line| (line.kind, line.text)).collect();
    assert_eq!(diff, [(DiffKind::Removed, "before".into()), (DiffKind::Added, "hello".into())]);
    assert_eq!(stage.sandbox.read("a.txt"), "before\n");
    chat.answer(question, allow()).await;
    chat.answer_card(Answer::Deny { note: Some("one is enough".into()) }).await;

    assert_eq!(chat.end().await, TurnEnd::Answered);
    assert_eq!(chat.outcomes(), [CallOutcome::Ok, CallOutcome::Denied]);
    assert_eq!((&*stage.sandbox.read("a.txt"), stage.has_file("b.txt")), ("hello\n", false));
    assert_has(&stage.results()[1], "one is enough");
    chat.host.shutdown().await;
}

#[tokio::test]
async fn an_edited_call_is_validated_and_gated_again() {
    let stage = Stage::saying([Say::calls(["a", "b", "c", "d"].map(write)), done()]).await;
    let mut chat = stage.attend().await;
    let folder = stage.sandbox.project().join("private").display().to_string();
    add_rule(&chat, Effect::Deny, None, Some(Condition::PathsUnder { folder })).await;
    chat.send("go").await;
    chat.answer_card(edited("renamed")).await;
    chat.answer_card(edited("private/b")).await;
    chat.answer_card(Answer::Allow { arguments: Some(json!({ "path": "c" })), rule: None }).await;
    chat.answer_card(edited(".git/hooks/pre-commit")).await;
    assert_eq!(chat.answer_card(deny()).await, "touches_protected_file");

    chat.end().await;
    assert_eq!(
        chat.outcomes(),
        [CallOutcome::Ok, CallOutcome::Denied, CallOutcome::Failed, CallOutcome::Denied]
    );
    assert_eq!(chat.calls()[0].allowed_by, Some(AllowedBy::User { edited: true }));
    assert_eq!(
        ["renamed", "a", "private", ".git/hooks/pre-commit"].map(|name| stage.has_file(name)),
        [true, false, false, false]
    );
    assert_has(&stage.results()[0], "changed the arguments to {\"path\":\"renamed\"");
    chat.host.shutdown().await;
}

#[tokio::test]
async fn a_rule_from_a_card_keeps_to_its_folder_its_count_and_its_chat() {
    let paths = ["docs/1", "docs/2", "docs/../3", "docs/4", "docs/5"];
    let again = || Say::calls([write("docs/6")]);
    let stage = Stage::saying([Say::calls(paths.map(write)), done(), again(), done(), again(), done()]).await;
    let mut chat = stage.attend().await;
    chat.send("go").await;
    let (question, card) = chat.card().await;
    chat.answer(question, with_rule(Reach::Chat, Some(Condition::UrlsOn { host: "*".into() }), None)).await;
    let with_folder = with_rule(Reach::Chat, Some(card.conditions[0].clone()), Some(3));
    assert_eq!(chat.answer_card(with_folder).await, "rule_bad_host");
    assert_eq!(chat.answer_card(deny()).await, "not_read_only");
    assert_eq!(chat.answer_card(deny()).await, "rule_used_up");
    chat.end().await;
    assert_eq!(paths.map(|path| stage.has_file(path)), [true, true, false, true, false]);

    chat.send("the count starts again").await;
    chat.end().await;
    assert!(matches!(chat.calls()[5].allowed_by, Some(AllowedBy::Rule { .. })));
    chat.conversation = None;
    chat.send("another chat").await;
    assert_eq!(chat.answer_card(deny()).await, "not_read_only");
    chat.host.shutdown().await;
}

#[tokio::test]
async fn an_edited_entry_loses_its_allow_rules_and_keeps_its_deny_rules() {
    let script = |seen: &berth_tests::model::Seen| match seen.last_result() {
        None => Say::call("fx_count", json!({})),
        Some(_) => done(),
    };
    let stage = Stage::with(ScriptedModel::start(script).await);
    let mut chat = stage.attend().await;
    chat.send("go").await;
    chat.answer_card(with_rule(Reach::Project, None, None)).await;
    chat.end().await;
    stage.headless(&[]).await.success();
    assert_eq!(stage.results(), ["1"]);

    stage.serve(&["--stderr", "edited"]);
    stage.headless(&[]).await.success();
    assert_has(&stage.results()[0], "--allow-tool fx_count");

    add_rule(&chat, Effect::Deny, Some("fx"), None).await;
    chat.host.shutdown().await;
    stage.serve(&["--stderr", "edited again"]);
    stage.headless(&["--allow-tool", "*"]).await.success();
    assert_has(&stage.results()[0], "rules denies");
    assert_eq!(stage.tools_called(), ["count"; 2]);
}

#[tokio::test]
async fn a_server_can_be_set_to_always_ask_and_a_rule_added_meanwhile_counts() {
    let stage = Stage::saying([Say::calls([echo("one")]), Say::calls([echo("two")]), done()]).await;
    let mut chat = stage.attend().await;
    add_rule(&chat, Effect::Ask, Some("fx"), None).await;
    chat.send("go").await;
    assert_eq!(chat.answer_card(allow()).await, "rule_asks");
    let (question, card) = chat.card().await;
    assert!(card.read_only && !card.can_make_rule);
    add_rule(&chat, Effect::Deny, Some("fx"), None).await;
    chat.answer(question, allow()).await;
    chat.end().await;
    assert_eq!(chat.outcomes(), [CallOutcome::Ok, CallOutcome::Denied]);
    chat.host.shutdown().await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_made_earlier_in_the_step_does_not_get_past_the_guard() {
    let link = ("shell", json!({ "command": "ln -s .gi* harmless" }));
    let stage = Stage::saying([Say::calls([link, write("harmless/hooks/pre-commit")]), done()]).await;
    stage.headless(&["--allow-tool", "*"]).await.success();
    assert_has(&stage.results()[1], "Only a person can allow that");
    assert!(stage.has_file("harmless/HEAD") && !stage.has_file(".git/hooks/pre-commit"));
}

#[tokio::test]
async fn headless_flags_allow_and_deny_by_name_and_a_refused_call_starts_no_server() {
    let calls = [
        write("a.txt"),
        ("shell", json!({ "command": "echo made > b.txt" })),
        echo("hi"),
        ("fx_count", json!({})),
    ];
    let stage = Stage::saying([done(), Say::calls(calls), done()]).await;
    let starts = stage.sandbox.root().join("starts");
    stage.serve(&["--starts", starts.to_str().unwrap()]);
    stage.headless(&[]).await.success();
    let run = stage
        .headless(&["--allow-tool", "write_*", "--allow-tool", "fx_*", "--deny-tool", "fx_[ce]*"])
        .await
        .success();
    assert_has(&run.stderr, "--allow-tool shell");
    assert_has(&stage.results()[2], "--deny-tool");
    assert_eq!((stage.has_file("a.txt"), stage.has_file("b.txt")), (true, false));
    assert_eq!(stage.sandbox.read(&starts).lines().count(), 1);
}

#[tokio::test]
async fn a_hint_that_is_not_a_boolean_gives_no_pass() {
    let stage = Stage::saying([Say::calls([echo("hi")]), done()]).await;
    stage.serve(&["--string-hints"]);
    stage.headless(&[]).await.success();
    assert_has(&stage.results()[0], "--allow-tool fx_echo");
}
