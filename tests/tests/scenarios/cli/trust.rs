//! Each step of the trust decision, judged by whether the server's process was started.

use berth_tests::model::Say;
use berth_tests::sandbox::Sandbox;
use serde_json::json;

use super::{fixture, listed, user_with};

const DENY: &str = "DEEPAGENTS_CODE_DISABLED_PROJECT_MCP_SERVERS";
const ALLOW: &str = "DEEPAGENTS_CODE_DANGEROUSLY_ENABLE_PROJECT_MCP_SERVERS";

#[derive(Clone, Copy, Debug)]
enum Given {
    Approved,
    Revoked,
    Edited,
    Moved,
    Flag,
    Variable(&'static str, &'static str),
    InHomeEnv(&'static str),
    InProjectEnv(&'static str),
    InConfig(&'static str),
}
use Given::*;

const CASES: &[(&[Given], &str)] = &[
    // 1. A denial beats everything.
    (&[InConfig("disabled_project_servers = ['docs']"), Flag, Variable(ALLOW, "docs")], "denied"),
    (&[Approved, Variable(DENY, "other, docs"), Flag], "denied"),
    (&[Approved, InHomeEnv(DENY)], "denied"),
    (&[Approved, InProjectEnv(DENY)], "ok"),
    // 2. The flag, which needs no approval.
    (&[Flag], "ok"),
    (&[Flag, Variable(ALLOW, "other")], "ok"),
    // 3. The variable, which sets saved approvals aside.
    (&[Variable(ALLOW, "other,docs")], "ok"),
    (&[InHomeEnv(ALLOW)], "ok"),
    (&[InProjectEnv(ALLOW)], "untrusted"),
    (&[Approved, Variable(ALLOW, "other")], "untrusted"),
    // 4. A saved approval, for this root and this text.
    (&[Approved], "ok"),
    (&[Approved, Edited], "untrusted"),
    (&[Approved, Moved], "untrusted"),
    (&[Approved, Revoked], "untrusted"),
    // 5. Otherwise it is skipped. The old switches count for nothing.
    (&[], "untrusted"),
    (&[InConfig("enabled_project_servers = ['docs']")], "untrusted"),
    (&[Variable("DEEPAGENTS_CODE_ENABLED_PROJECT_MCP_SERVERS", "docs")], "untrusted"),
];

#[tokio::test]
async fn the_first_step_that_matches_decides() {
    for (givens, status) in CASES {
        check(givens, status).await;
    }
}

async fn check(givens: &[Given], status: &str) {
    let (mut user, model) = user_with([Say::text("Done.")]).await;
    let starts = user.root().join("starts");
    let entry = |tools| json!({ "docs": fixture(&["--starts", starts.to_str().unwrap(), "--tools", tools]) });
    user.project_servers(entry("1"));
    let mut extra = Vec::new();
    for given in givens {
        match *given {
            Approved => drop(user.run(&["mcp", "approve", "docs", "--yes"]).await.success()),
            Revoked => drop(user.run(&["mcp", "revoke", "docs"]).await.success()),
            Edited => drop(user.project_servers(entry("2"))),
            Moved => {
                user.write(user.add_project("copy").join(".mcp.json"), user.read(".mcp.json"));
                extra.push("../copy");
            }
            Flag => extra.push("--trust-project-mcp"),
            Variable(name, value) => user.set_env(name, value),
            InHomeEnv(name) => drop(user.write(user.home().join(".env"), format!("{name}=docs"))),
            InProjectEnv(name) => drop(user.write(".env", format!("{name}=docs"))),
            InConfig(line) => {
                let path = user.home().join("config.toml");
                user.write(&path, format!("{}\n[mcp]\n{line}\n", user.read(&path)));
            }
        }
    }
    assert!(!starts.exists(), "{givens:?}: approving started the server");

    let turn = user.run(&[&extra[..], &["-n", "Go"]].concat()).await.success();
    let runs = status == "ok";
    assert_eq!(starts.exists(), runs, "{givens:?}\n{turn}");
    assert_eq!(model.request(0).await.tool_names.contains(&"docs_tool_0".into()), runs, "{givens:?}");
    assert_eq!(
        turn.stderr.lines().filter(|line| line.starts_with("  docs: ")).count(),
        usize::from(!runs),
        "{turn}"
    );

    let list = user.run(&[&extra[..], &["mcp", "list", "--json"]].concat()).await.success().json();
    assert_eq!(listed(&list, "docs")["status"], status, "{givens:?}");
    let call = user.run(&[&extra[..], &["mcp", "call", "docs", "tool_0"]].concat()).await;
    assert_eq!((call.code, starts.exists()), (Some(i32::from(!runs)), runs), "{givens:?}\n{call}");
    if matches!(givens, [Flag]) {
        assert!(
            !user.read(user.home().join("config.toml")).contains("approvals"),
            "the flag saved something"
        );
    }
}

#[tokio::test]
async fn approving_shows_the_change_and_takes_no_silence_for_a_yes() {
    let user = Sandbox::new();
    user.project_servers(json!({ "docs": { "command": "node", "args": ["one.js"] } }));
    user.run(&["mcp", "approve", "docs", "--yes"]).await.success();
    user.project_servers(json!({ "docs": { "command": "node", "args": ["two\u{1b}[2K.js"] } }));

    let shown = user.run(&["mcp", "approve", "docs"]).await.exits_with(1);
    assert!(
        shown.stdout.contains("changed since you approved it") && shown.stdout.contains("one.js"),
        "{shown}"
    );
    assert!(shown.stdout.contains("two") && !shown.stdout.contains('\u{1b}'), "{shown}");
    let list = user.run(&["mcp", "list", "--json", "--offline"]).await.json();
    assert_eq!(listed(&list, "docs")["status"], "untrusted");
}

#[tokio::test]
async fn agents_md_reaches_the_model_only_once_accepted() {
    let (user, model) = user_with([Say::text("One."), Say::text("Two.")]).await;
    user.write("AGENTS.md", "Always use tabs.");
    let skipped = user.run(&["-n", "Go"]).await.success();
    assert!(skipped.stderr.contains("berth mcp approve AGENTS.md"), "{skipped}");
    user.run(&["mcp", "approve", "AGENTS.md", "--yes"]).await.success();
    user.run(&["-n", "Go"]).await.success();
    assert_eq!(
        model.requests().iter().map(|seen| seen.contains("use tabs")).collect::<Vec<_>>(),
        [false, true]
    );
}

#[tokio::test]
async fn approving_names_the_fault_of_a_file_that_did_not_load() {
    let user = Sandbox::new();
    user.write(".mcp.json", "{\n\"notes\": { \"command\" \"x\" } }");
    let refused = user.run(&["mcp", "approve", "notes", "--yes"]).await.exits_with(1);
    assert!(refused.stderr.contains(".mcp.json:2"), "{refused}");
}
