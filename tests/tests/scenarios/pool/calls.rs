//! What can happen during a call.

use std::sync::Arc;

use berth_mcp::{Asker, Progress, Response, Services};
use berth_protocol::ServerError;

use parking_lot::Mutex;

use super::*;

const LEGACY: &str = "2025-11-25";
const ALL: [(&str, &str); 5] =
    [("stdio", LEGACY), ("stdio", MODERN), ("http", LEGACY), ("http", MODERN), ("sse", LEGACY)];

async fn connect(transport: &str, revision: &str) -> (User, Pool, Option<HttpPeer>) {
    let user = User::default();
    let (entry, service) = user.entry("s", transport, &["--revision", revision]).await;
    let pool = user.connect(entry).await;
    (user, pool, service)
}

#[tokio::test]
async fn a_call_whose_server_dies_has_an_unknown_outcome_and_is_not_repeated() {
    for (transport, revision) in ALL {
        let (user, pool, _service) = connect(transport, revision).await;
        assert_eq!(call(&pool, "s", "crash", json!({})).await, Err(CallError::OutcomeUnknown), "{transport}");
        if transport == "stdio" {
            assert_echoes(&pool, "s").await;
            assert_eq!(user.starts("s"), 2);
        }
        assert_eq!(user.received("s", "\"crash\""), 1);
    }
}

#[tokio::test]
async fn a_crash_loop_is_contained_until_a_restart() {
    let (user, pool, _) = connect("stdio", LEGACY).await;
    let mut unknown = 0;
    while call(&pool, "s", "crash", json!({})).await == Err(CallError::OutcomeUnknown) {
        unknown += 1;
    }
    assert_eq!((unknown, user.starts("s"), names(&pool).len()), (5, 5, 0));
    assert_eq!(error_code(&pool, "s"), "server_keeps_stopping");
    assert!(server(&pool, "s").warnings[0].message.contains("the fixture crashed"));
    pool.restart("s");
    assert_echoes(&pool, "s").await;
}

#[tokio::test]
async fn a_cancelled_or_dropped_call_is_cancelled_at_the_server() {
    for (transport, revision) in ALL {
        let (user, pool, _service) = connect(transport, revision).await;
        let sign =
            if (transport, revision) == ("http", MODERN) { "closed" } else { "notifications/cancelled" };
        let never = json!({ "path": user.file("never") });
        let arrived = async |count| wait_until("the call", || user.received("s", "never") == count).await;

        let options = CallOptions::default();
        let cancel = options.cancel.clone();
        let (outcome, ()) = tokio::join!(
            pool.call("s", "wait", never.clone(), options),
            arrived(1).map(|()| cancel.cancel())
        );
        assert_eq!(outcome, Err(CallError::Cancelled));
        wait_until(sign, || user.received("s", sign) == 1).await;

        tokio::select! {
            outcome = call(&pool, "s", "wait", never) => panic!("{outcome:?}"),
            () = arrived(2) => {}
        }
        wait_until(sign, || user.received("s", sign) == 2).await;
        assert_echoes(&pool, "s").await;
    }
}

#[tokio::test]
async fn calls_run_side_by_side_and_get_their_own_progress_in_order() {
    for (transport, revision) in ALL {
        let (user, pool, _service) = connect(transport, revision).await;
        let progress = async |steps: u32| {
            let seen = Arc::new(Mutex::new(Vec::new()));
            let sink = seen.clone();
            let report = Box::new(move |progress: Progress| sink.lock().push(progress.fraction.unwrap()));
            let options = CallOptions { progress: Some(report), ..CallOptions::default() };
            pool.call("s", "sleep", json!({ "ms": 8, "steps": steps }), options).await.unwrap();
            seen.lock().clone()
        };
        let gate = json!({ "path": user.file("gate") });
        let (waited, two, four, written) = tokio::join!(
            call(&pool, "s", "wait", gate.clone()),
            progress(2),
            progress(4),
            call(&pool, "s", "write", gate)
        );
        assert_eq!((waited.unwrap(), written.unwrap()), ("found".into(), "written".into()));
        assert_eq!((two, four), (vec![0.5, 1.0], vec![0.25, 0.5, 0.75, 1.0]));
    }
}

#[tokio::test]
async fn progress_extends_the_time_limit_but_not_for_ever() {
    let user = User::default();
    let limited = |id, seconds: f64| with(user.stdio(id, &[]), "tool_timeout_sec", seconds);
    let pool =
        user.open(PoolMode::Fresh, &json!({ "long": limited("long", 3.0), "short": limited("short", 0.3) }));
    let (silent, busy, endless) = tokio::join!(
        call(&pool, "short", "sleep", json!({ "ms": 600_000 })),
        call(&pool, "long", "sleep", json!({ "ms": 4000, "steps": 40 })),
        call(&pool, "short", "sleep", json!({ "ms": 600_000, "steps": 60_000 })),
    );
    assert_eq!(
        (silent, busy, endless),
        (Err(CallError::TimedOut), Ok("slept".into()), Err(CallError::TimedOut))
    );
    wait_until("both cancellations", || user.received("short", "notifications/cancelled") == 2).await;
}

#[tokio::test]
async fn a_changed_tool_list_reaches_the_catalog() {
    for (transport, revision) in ALL {
        let (user, pool, _service) = connect(transport, revision).await;
        wait_until("the subscription", || {
            revision != MODERN || user.received("s", "subscriptions/listen") == 1
        })
        .await;
        let mut changes = pool.changes();
        call(&pool, "s", "add_tool", json!({ "name": "fresh" })).await.unwrap();
        while pool.catalog().get("s_fresh").is_none() {
            tokio::time::timeout(berth_tests::sandbox::PATIENCE, changes.changed()).await.unwrap().unwrap();
        }
        assert_eq!(call(&pool, "s", "fresh", json!({ "text": "new" })).await.unwrap(), "new");
    }
}

#[tokio::test]
async fn an_odd_or_huge_answer_costs_only_its_own_call() {
    for transport in ["stdio", "http"] {
        let (user, pool, _service) = connect(transport, LEGACY).await;
        let raw =
            async |text: &str| pool.call("s", "raw", json!({ "text": text }), CallOptions::default()).await;
        let odd = r#"{"content":[{"type":"video"},{"type":"text","text":"cut \ud83d","annotations":{"audience":["x"]}},
            {"type":"image","data":"AA==","mimeType":"image/png"}],"structuredContent":[1]}"#;
        let result = raw(&odd.replace('\n', "")).await.unwrap();
        let image = Content::Image { media_type: "image/png".into(), data: "AA==".into() };
        let texts = [r#"{"type":"video"}"#, "cut \u{fffd}"].map(|text| Content::Text(text.into()));
        assert_eq!((result.content, result.structured), ([&texts[..], &[image]].concat(), Some(json!([1]))));

        for unreadable in [r#"{"structuredContent":{"mean":NaN}}"#, r#"{"resultType":"task"}"#] {
            assert!(matches!(
                raw(unreadable).await,
                Err(CallError::Failed(ServerError::ServerAnswerUnreadable { .. }))
            ));
        }
        let huge = async |bytes: usize| {
            call(&pool, "s", "huge", json!({ "bytes": bytes })).await.map(|text| text.len())
        };
        assert_eq!(huge(2_000_000).await, Ok(2_000_000));
        assert_eq!(huge(33 << 20).await, Err(ServerError::ServerAnswerTooLarge { mebibytes: 32 }.into()));
        assert_echoes(&pool, "s").await;
        assert_eq!(user.starts("s"), 1);
    }
}

#[tokio::test]
async fn secrets_are_masked_in_errors_and_logs_but_results_stay_whole() {
    let user = User::default();
    let pool =
        user.connect(with(user.stdio("s", &["--instructions", KEY]), "env", json!({ "API_KEY": KEY }))).await;
    assert_eq!(call(&pool, "s", "env", json!({ "name": "API_KEY" })).await.unwrap(), KEY);
    let error =
        call(&pool, "s", "fail", json!({ "text": format!("bad {KEY}"), "rpc": true })).await.unwrap_err();
    let shown = format!("{error} {:?} {:?}", user.log("s"), server(&pool, "s").instructions);
    assert!(
        shown.contains("refused the request: bad") && shown.contains("tools/call") && !shown.contains(KEY)
    );
    assert_eq!(pool.secrets().find(KEY), ["API_KEY"]);
    assert!(pool.call("s", "fail", Value::Null, CallOptions::default()).await.unwrap().is_error);
}

#[tokio::test]
async fn forms_are_declared_and_answered_only_with_a_handler() {
    let (user, pool, _) = connect("stdio", MODERN).await;
    let unanswerable = ServerError::ServerNeedsInput { method: "elicitation/create".into() };
    assert_eq!(call(&pool, "s", "ask", json!({})).await, Err(unanswerable.into()));
    assert_eq!(user.received("s", "elicitation"), 0);

    let ask = Arc::new(|_, _| async { Response::Accept(Default::default()) }.boxed());
    let services = Services { asker: Some(Asker { place: String::new(), ask }), ..Services::default() };
    let with_forms = Pool::new(PoolOptions { services, ..user.options(PoolMode::OnDemand) });
    with_forms.reconcile(vec![server(&pool, "s").launch]);
    let answer = call(&with_forms, "s", "ask", json!({})).await.unwrap();
    assert_eq!(answer, r#"{"action":"accept","content":{"name":"Ada"}}"#);
    assert!(user.received("s", "elicitation") > 0);
}

#[tokio::test]
async fn a_call_is_not_sent_to_a_tool_other_than_the_one_that_was_judged() {
    let (transport, revision) = ALL[0];
    let (user, pool, _service) = connect(transport, revision).await;
    pool.ready("s").await.unwrap();
    let (live, file) = (pool.catalog().get("s_write").unwrap().as_ref().clone(), user.file("written"));
    let write = async |judged| {
        let options = CallOptions { judged: Some(judged), ..CallOptions::default() };
        pool.call("s", "write", json!({ "path": file }), options).await
    };

    let refused = write(berth_mcp::Tool { read_only: true, ..live.clone() }).await;
    assert!(matches!(refused, Err(CallError::Failed(ServerError::ToolChangedMeanwhile { .. }))));
    assert!(!std::path::Path::new(&file).exists());
    write(live).await.unwrap();
    assert!(std::path::Path::new(&file).exists());
}
