use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::peers::Peer;
use berth_tests::sandbox::{Sandbox, built, finish, poll};
use serde_json::json;

use super::{peak_mebibytes, start_capped};

const LATE: &str = "did not answer within 1 s";
const TOO_LARGE: &str = "over the limit of 32 MiB";
const TOO_DEEP: &str = "nested over 100 levels deep";
const TOO_DENSE: &str = "over 500000 JSON values";
const ENDLESS: &str = "list does not end within";
const UNKNOWN: &str = "outcome unknown";

/// Each vice, with what Berth or the tool then says.
const EVERYWHERE: &[(&str, &str)] = &[
    ("silent", LATE),
    ("twice", "first"),
    ("flood-junk", LATE),
    ("flood-logs", LATE),
    ("flood-changes", LATE),
    ("flood-requests", LATE),
    ("long-line", TOO_LARGE),
    ("dense", TOO_DENSE),
    ("dense-allowed", "A large result"),
    ("deep", TOO_DEEP),
    ("deep-error", TOO_DEEP),
    ("deep-barely", TOO_DEEP),
    ("deep-allowed", "[[[]]]"),
    ("endless-tools", ENDLESS),
];

/// A turn that calls the unruly server beside a good one, and then the good one alone. Gives all that was said.
async fn check(path: Option<&str>, vice: &str, expected: &str) -> String {
    let case = format!("{vice} over {}", path.unwrap_or("stdio"));
    let peer = Peer::new(built("unruly-server")).arg(vice);
    let (mut entry, _service) = match path {
        None => (peer.entry(), None),
        Some(path) => {
            let service = peer.arg("{port}").serve().await;
            (json!({ "url": service.url(path) }), Some(service))
        }
    };
    if expected == LATE {
        entry["tool_timeout_sec"] = 1.into();
    } else if vice == "mute" {
        entry["startup_timeout_sec"] = 1.into();
    }

    let echo = || ("good_echo", json!({ "text": "still here" }));
    let rounds = if vice == "crash" { 7 } else { 1 };
    let steps = (0..rounds).map(|round| Say::calls([("bad_act", json!({ "round": round })), echo()]));
    let end = Pause::new();
    let model =
        ScriptedModel::saying(steps.chain([Say::calls([echo()]), Say::text("All done.").paused(&end)])).await;
    let mut user = Sandbox::new();
    user.use_model(model.base_url());
    user.user_servers(json!({ "bad": entry, "good": { "command": built("fixture-server") } }));

    let (berth, child) = start_capped(&user, &["-n", "Go", "--mcp-wait", "90"]);
    let mut run = tokio::spawn(finish(child));
    tokio::select! {
        () = end.reached() => {}
        early = &mut run => panic!("{case}: {}", early.unwrap()),
    }
    // Resources and prompts are listed behind the turn, and their failure is told in the log.
    let mut said = String::new();
    if vice.ends_with("resources") || vice.ends_with("prompts") {
        let log = async || {
            Some(user.run(&["mcp", "logs", "bad"]).await.stdout).filter(|log| log.contains(expected))
        };
        said += &poll(log).await.unwrap_or_default();
    }
    println!("{case}: {} MiB", peak_mebibytes(&berth).unwrap());
    end.release();
    let run = run.await.unwrap().success();
    user.wait_for_no_processes().await;

    let results = model.request(rounds + 1).await.tool_results;
    let (good, bad): (Vec<_>, Vec<_>) = results.iter().partition(|result| result.name == "good_echo");
    assert!(
        good.len() == rounds + 1 && good.iter().all(|result| result.text == "still here"),
        "{case}: {good:?}"
    );
    said.extend(bad.iter().map(|result| result.text.as_str()));
    assert!(said.contains(expected) || run.stderr.contains(expected), "{case}: {said}\n{run}");
    said
}

async fn check_all(path: Option<&str>, cases: &[(&str, &str)]) {
    for (vice, expected) in cases {
        check(path, vice, expected).await;
    }
}

#[tokio::test]
async fn over_stdio() {
    check_all(None, EVERYWHERE).await;
    let own = [
        ("mute", "has not answered"),
        ("flood-stderr", "acted"),
        ("flood-stderr-line", "acted"),
        ("unending-line", LATE),
    ];
    check_all(None, &own).await;
    // Two of the seven calls find the server resting.
    assert_eq!(check(None, "crash", UNKNOWN).await.matches(UNKNOWN).count(), 5);
}

#[tokio::test]
async fn over_streamable_http() {
    check_all(Some("/mcp"), EVERYWHERE).await;
    check_all(Some("/mcp"), &[("mute", "within 1 s"), ("unending-line", TOO_LARGE), ("hang-up", UNKNOWN)])
        .await;
    check_all(Some("/json"), &[("unending-line", TOO_LARGE), ("dense", TOO_DENSE), ("deep", TOO_DEEP)]).await;
}

#[tokio::test]
async fn over_http_with_sse() {
    // What comes after the events are read is the same as over stdio.
    let cases =
        [("twice", "first"), ("flood-junk", LATE), ("flood-requests", LATE), ("long-line", TOO_LARGE)];
    check_all(Some("/sse"), &cases).await;
    check(Some("/sse"), "unending-line", LATE).await;
}

#[tokio::test]
async fn lists_without_end() {
    for vice in ["heavy-tools", "heavy-resources", "endless-resources", "endless-prompts"] {
        check(None, vice, ENDLESS).await;
    }
    check(Some("/mcp"), "endless-prompts", ENDLESS).await;
}
