//! Starting and ending programs, and saying why one does not start.

use berth_protocol::{LogSource, ServerError};

use super::*;

#[tokio::test]
async fn every_revision_works_over_every_transport() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", MODERN] {
        let batch = if revision == "2025-03-26" { "--batch" } else { "--string-hints" };
        for (transport, switch) in [("stdio", "--junk"), ("http", batch), ("http", "--json"), ("sse", batch)]
        {
            // The stateless revision has no HTTP+SSE.
            if (transport, revision) == ("sse", MODERN) {
                continue;
            }
            let user = User::default();
            let arguments = ["--revision", revision, "--instructions", "Be kind", "--page-size", "5", switch];
            let (entry, _service) = user.entry("s", transport, &arguments).await;
            let pool = user.connect(entry).await;
            let found = server(&pool, "s");
            assert_eq!(found.error, None, "{revision} {transport} {switch}");
            assert_eq!((found.status, found.tools.len()), (ServerStatus::Ok, 12));
            assert_eq!(
                (found.revision.as_deref(), found.instructions.as_deref()),
                (Some(revision), Some("Be kind"))
            );
            assert_echoes(&pool, "s").await;
            assert_eq!(user.starts("s"), 1);
            pool.shutdown().await;
        }
    }
}

#[tokio::test]
async fn junk_on_stdout_is_logged_and_never_answered() {
    let user = User::default();
    let pool = user.connect(user.stdio("s", &["--junk", "--batch"])).await;
    assert_echoes(&pool, "s").await;
    assert!(user.log("s").iter().any(|line| line.source == LogSource::Stdout && line.text == "hello"));
    assert_eq!(user.received("s", "\"error\""), 0);
}

#[tokio::test]
async fn a_server_that_mishandles_the_probe_is_probed_only_once() {
    for (on_probe, starts) in [("exit", 2), ("accept", 1), ("ignore", 1)] {
        let user = User::default();
        let servers = json!({ "s": user.stdio("s", &["--on-probe", on_probe]) });
        for run in 0..2 {
            let pool = user.open(PoolMode::Headless, &servers);
            assert_echoes(&pool, "s").await;
            pool.shutdown().await;
            assert_eq!(
                (user.starts("s"), user.received("s", "server/discover")),
                (starts + run, 1),
                "{on_probe}"
            );
        }
    }
}

#[tokio::test]
async fn a_modern_server_that_starts_more_slowly_than_the_probe_waits_connects() {
    let user = User::default();
    let gate = user.file("installed");
    let entry = user.stdio("s", &["--revision", MODERN, "--wait-for", gate.to_str().unwrap()]);
    let pool = user.open(PoolMode::Fresh, &json!({ "s": entry }));
    wait_until("the probe to be given up", || {
        user.log("s").iter().any(|line| line.text.contains("initialize"))
    })
    .await;
    std::fs::write(gate, "").unwrap();
    assert_echoes(&pool, "s").await;
}

#[tokio::test]
async fn a_slow_install_shows_progress_blocks_nobody_and_is_not_killed() {
    let user = User::default();
    let gate = user.file("installed");
    let slow = user
        .stdio("slow", &["--stderr", "10%\r\u{1b}[32m42%\u{1b}[0m", "--wait-for", gate.to_str().unwrap()]);
    let servers = json!({ "quick": user.stdio("quick", &[]), "slow": with(slow, "startup_timeout_sec", 1) });
    let pool = user.open(PoolMode::Headless, &servers);
    assert_echoes(&pool, "quick").await;
    wait_until("progress", || server(&pool, "slow").progress.as_deref() == Some("42%")).await;
    pool.settled().await;
    assert!(matches!(pool.ready("slow").await, Err(ServerError::ServerStillStarting { seconds: 1, .. })));

    std::fs::write(gate, "").unwrap();
    wait_until("the error to clear", || server(&pool, "slow").error.is_none()).await;
    assert_echoes(&pool, "slow").await;
    assert_eq!(user.starts("slow"), 1);
}

#[tokio::test]
async fn each_failure_names_its_stage_and_harms_no_other_server() {
    let user = User::default();
    let dying = user.stdio("dying", &["--stderr", &format!("bad key {KEY}"), "--exit", "7"]);
    let servers = json!({
        "good": user.stdio("good", &[]),
        "missing": { "command": "no-such-program" },
        "plain": { "command": user.sandbox.write("server.py", "print()") },
        "lost": with(user.stdio("lost", &[]), "cwd", json!(user.file("nowhere"))),
        "dying": with(dying, "env", json!({ "API_KEY": KEY })),
        "killed": { "command": "sh", "args": ["-c", "kill -9 $$"] },
        "future": user.stdio("future", &["--revision", "2099-01-01"]),
    });
    std::fs::create_dir(user.file("nowhere")).unwrap();
    let launches = user.launches(&servers);
    std::fs::remove_dir(user.file("nowhere")).unwrap();
    let pool = Pool::new(user.options(PoolMode::Fresh));
    pool.reconcile(launches);
    pool.settled().await;
    for (id, code, words) in [
        ("missing", "command_not_found", user.sandbox.bin().to_str().unwrap()),
        ("plain", "server_not_started", "Permission denied"),
        ("lost", "server_folder_missing", "nowhere"),
        ("dying", "server_exited", "code 7. Its last output:\nbad key"),
        ("killed", "server_killed", "signal"),
        ("future", "server_revision_unknown", "2099-01-01"),
    ] {
        let error = server(&pool, id).error.unwrap();
        assert!(error.code == code && error.message.contains(words), "{id}: {error:?}");
        assert!(!format!("{error:?} {:?}", user.log(id)).contains(KEY));
    }
    assert_echoes(&pool, "good").await;
    let starts = user.starts("dying");
    assert!(pool.ready("dying").await.is_err());
    assert_eq!(user.starts("dying"), starts);
}

#[tokio::test]
async fn a_secret_of_several_lines_is_masked_in_stderr() {
    let user = User::default();
    let key = format!("first-line-of-the-key\n{KEY}\n");
    let script = "echo \"$PRIVATE_KEY\" done >&2; exit 1";
    let pool =
        user.connect(json!({ "command": "sh", "args": ["-c", script], "env": { "PRIVATE_KEY": key } })).await;
    let message = server(&pool, "s").error.unwrap().message;
    assert!(
        message.ends_with("done") && !message.contains(KEY) && !message.contains("first-line"),
        "{message}"
    );
}

#[tokio::test]
async fn a_child_gets_its_arguments_folder_and_variables_and_no_others() {
    let mut user = User::default();
    user.sandbox.set_env("DEEPSEEK_API_KEY", KEY);
    user.sandbox.add_program("on path", &format!("exec '{FIXTURE}' \"$@\""));
    let awkward = "a \"b\" & $HOME 'c'";
    let entry = json!({
        "command": "on path", "args": ["--instructions", awkward], "env": { "MODE": "x" }, "cwd": user.sandbox.project(),
    });
    let pool = user.connect(entry).await;
    assert_eq!(server(&pool, "s").instructions.as_deref(), Some(awkward));
    for (name, value) in [("MODE", "x"), ("DEEPSEEK_API_KEY", ""), ("CARGO_MANIFEST_DIR", "")] {
        assert_eq!(call(&pool, "s", "env", json!({ "name": name })).await.unwrap(), value);
    }
    call(&pool, "s", "write", json!({ "path": "here", "text": "yes" })).await.unwrap();
    assert_eq!(user.sandbox.read("here"), "yes");
}

#[tokio::test]
async fn no_process_survives_shutdown_removal_or_a_dropped_pool() {
    for ending in ["shutdown", "removal", "drop"] {
        let user = User::default();
        let script = format!("trap '' TERM; sleep 600 & '{FIXTURE}' --ignore-eof");
        let pool = user.connect(json!({ "command": "sh", "args": ["-c", script] })).await;
        assert!(user.sandbox.processes().len() >= 2);
        match ending {
            "shutdown" => pool.shutdown().await,
            "removal" => pool.reconcile(Vec::new()),
            _ => drop(pool),
        }
        user.sandbox.wait_for_no_processes().await;
    }
}

#[tokio::test]
async fn a_death_is_noticed_while_a_grandchild_holds_the_pipes() {
    let user = User::default();
    let script = format!("sleep 600 & exec '{FIXTURE}'");
    let pool = user.connect(json!({ "command": "sh", "args": ["-c", script] })).await;
    assert_eq!(call(&pool, "s", "crash", json!({})).await, Err(CallError::OutcomeUnknown));
    user.sandbox.wait_for_no_processes().await;
}
