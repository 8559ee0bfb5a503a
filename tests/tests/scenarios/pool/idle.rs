//! The cache, and which servers run when.

use std::fs::{self, File};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::*;

/// Lists the servers once, as a first run does.
async fn learn(user: &User, servers: &Value) {
    let pool = user.open(PoolMode::Headless, servers);
    pool.settled().await;
    pool.shutdown().await;
}

fn cache_files(user: &User) -> Vec<PathBuf> {
    fs::read_dir(user.home().cache_dir().join("tools")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[tokio::test]
async fn ten_known_servers_offer_their_tools_and_only_the_one_called_starts() {
    let user = User::default();
    let ids: Vec<String> = (0..10).map(|number| format!("s{number}")).collect();
    let servers: Value = ids.iter().map(|id| (id, user.stdio(id, &["--start-delay-ms", "2000"]))).collect();
    learn(&user, &servers).await;

    for mode in [PoolMode::Window, PoolMode::Headless, PoolMode::OnDemand] {
        let pool = user.open(mode, &servers);
        assert_eq!(names(&pool).len(), 120);
        assert!(pool.servers().iter().all(|server| server.status == ServerStatus::Idle));
        pool.settled().await;
        pool.shutdown().await;
    }
    let pool = user.open(PoolMode::Headless, &servers);
    let cached = pool.catalog();
    assert_echoes(&pool, "s3").await;
    assert!(Arc::ptr_eq(&cached, &pool.catalog()));
    assert_eq!(ids.iter().map(|id| user.starts(id)).collect::<Vec<_>>(), [1, 1, 1, 2, 1, 1, 1, 1, 1, 1]);
}

#[tokio::test]
async fn a_listed_server_stops_and_a_called_one_stays() {
    let user = User::default();
    let pool = user.open(PoolMode::Window, &json!({ "s": user.stdio("s", &[]) }));
    pool.settled().await;
    user.sandbox.wait_for_no_processes().await;
    assert_eq!((server(&pool, "s").status, names(&pool).len()), (ServerStatus::Idle, 12));

    let counts = futures::future::try_join_all((0..3).map(|_| call(&pool, "s", "count", json!({})))).await;
    assert_eq!(counts.unwrap().len(), 3);
    assert_eq!(call(&pool, "s", "count", json!({})).await.unwrap(), "4");
    assert_eq!((server(&pool, "s").status, user.starts("s")), (ServerStatus::Ok, 2));
}

#[tokio::test]
async fn the_live_list_replaces_the_cached_one() {
    let user = User::default();
    let tools = |list: Value| user.sandbox.write("tools.json", list.to_string());
    let list =
        tools(json!([{ "name": "gone" }, { "name": "kept", "annotations": { "readOnlyHint": true } }]));
    // Named in a variable, so that the file is no part of the cache key.
    let script = format!("exec '{FIXTURE}' --tools-file \"$LIST\"");
    let servers = json!({ "s": { "command": "sh", "args": ["-c", script], "env": { "LIST": list } } });
    learn(&user, &servers).await;
    tools(json!([{ "name": "kept" }]));

    let pool = user.open(PoolMode::Headless, &servers);
    assert!(pool.catalog().get("s_kept").unwrap().read_only);
    pool.ready("s").await.unwrap();
    assert!(!pool.catalog().get("s_kept").unwrap().read_only);
    assert!(matches!(call(&pool, "s", "gone", json!({})).await, Err(CallError::Failed(_))));
    pool.shutdown().await;
    assert_eq!(names(&user.open(PoolMode::OnDemand, &servers)), ["s_kept"]);
}

#[tokio::test]
async fn an_old_cache_is_renewed_in_the_background_and_a_damaged_one_is_ignored() {
    let user = User::default();
    let servers = json!({ "s": user.stdio("s", &[]) });
    learn(&user, &servers).await;
    let holds_tools = |file: &PathBuf| !file.to_string_lossy().ends_with(".library.json");
    let file = cache_files(&user).into_iter().find(holds_tools).unwrap();
    let two_days_ago = SystemTime::now() - Duration::from_secs(48 * 3600);
    File::options().write(true).open(&file).unwrap().set_modified(two_days_ago).unwrap();

    let pool = user.open(PoolMode::Window, &servers);
    assert_eq!((server(&pool, "s").status, names(&pool).len()), (ServerStatus::Connecting, 12));
    reaches(&pool, "s", ServerStatus::Idle).await;
    pool.shutdown().await;
    assert_eq!(server(&user.open(PoolMode::Window, &servers), "s").status, ServerStatus::Idle);

    fs::write(&file, "{\"route\":").unwrap();
    let pool = user.open(PoolMode::Headless, &servers);
    assert!(names(&pool).is_empty());
    pool.settled().await;
    assert_eq!((names(&pool).len(), user.starts("s")), (12, 3));
}

#[tokio::test]
async fn only_a_changed_entry_is_touched() {
    let user = User::default();
    let mut servers = json!({ "same": user.stdio("same", &[]), "edited": user.stdio("edited", &[]) });
    let pool = user.open(PoolMode::Headless, &servers);
    for id in ["same", "edited"] {
        assert_eq!(call(&pool, id, "count", json!({})).await.unwrap(), "1");
    }
    servers["edited"] = user.stdio("edited", &["--junk"]);
    pool.reconcile(user.launches(&servers));
    assert_eq!(call(&pool, "same", "count", json!({})).await.unwrap(), "2");
    assert_eq!(call(&pool, "edited", "count", json!({})).await.unwrap(), "1");
    assert_eq!(user.sandbox.processes().len(), 2);

    pool.restart("same");
    assert_eq!(call(&pool, "same", "count", json!({})).await.unwrap(), "1");
}

#[tokio::test]
async fn a_mended_script_is_tried_again() {
    let user = User::default();
    let script = user.sandbox.write("serve.sh", "exit 1");
    let servers = json!({ "s": { "command": "sh", "args": [script] } });
    let pool = user.open(PoolMode::Window, &servers);
    reaches(&pool, "s", ServerStatus::Error).await;
    user.sandbox.write("serve.sh", format!("exec '{FIXTURE}'"));
    pool.reconcile(user.launches(&servers));
    assert_echoes(&pool, "s").await;
}

#[tokio::test]
async fn only_servers_that_this_project_called_warm_up() {
    let user = User::default();
    let servers = json!({ "unused": user.stdio("unused", &[]), "used": user.stdio("used", &[]) });
    let pool = user.open(PoolMode::Headless, &servers);
    pool.settled().await;
    assert_echoes(&pool, "used").await;
    pool.shutdown().await;

    for (project, expected) in [("other", ServerStatus::Idle), ("project", ServerStatus::Connecting)] {
        let pool = Pool::new(PoolOptions { project_key: project.into(), ..user.options(PoolMode::Window) });
        pool.reconcile(user.launches(&servers));
        pool.warm_up();
        assert_eq!(
            (server(&pool, "unused").status, server(&pool, "used").status),
            (ServerStatus::Idle, expected)
        );
        if expected != ServerStatus::Idle {
            reaches(&pool, "used", ServerStatus::Ok).await;
        }
    }
}

#[tokio::test]
async fn a_known_remote_server_connects_in_the_window_but_not_headless() {
    let user = User::default();
    let (entry, _service) = user.entry("s", "http", &[]).await;
    let servers = json!({ "s": entry });
    learn(&user, &servers).await;
    let headless = user.open(PoolMode::Headless, &servers);
    assert_eq!((server(&headless, "s").status, names(&headless).len()), (ServerStatus::Idle, 12));
    reaches(&user.open(PoolMode::Window, &servers), "s", ServerStatus::Ok).await;
    assert_eq!((user.received("s", "\"initialize\""), user.received("s", "server/discover")), (2, 1));
}
