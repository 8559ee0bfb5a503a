//! Sessions, reconnecting, and saying why an address does not work.

use berth_tests::peers::free_port;

use super::*;

#[tokio::test]
async fn an_expired_session_gets_a_new_handshake_and_the_call_runs_once() {
    for status in ["404", "400"] {
        let user = User::default();
        let (entry, _service) =
            user.entry("s", "http", &["--session-calls", "1", "--expired-status", status]).await;
        let pool = user.connect(entry).await;
        for count in ["1", "2", "3"] {
            assert_eq!(call(&pool, "s", "count", json!({})).await.unwrap(), count);
        }
        assert_eq!(user.received("s", "\"initialize\""), 3);
    }
}

#[tokio::test]
async fn the_window_reconnects_by_itself_when_a_server_comes_back() {
    for (transport, path, revision) in [("sse", "/sse", "2024-11-05"), ("http", "/mcp", MODERN)] {
        let user = User::default();
        let listener = user.listener("s", transport, &["--revision", revision]);
        let service = listener.serve().await;
        let port = service.port();
        let pool = user.open(PoolMode::Window, &json!({ "s": { "url": service.url(path) } }));
        assert_echoes(&pool, "s").await;

        drop(service);
        wait_until("the loss", || {
            server(&pool, "s").error.is_some_and(|error| error.code == "server_unreachable")
        })
        .await;
        assert!(names(&pool).is_empty());
        let _service = listener.serve_on(port).await;
        reaches(&pool, "s", ServerStatus::Ok).await;
        assert_echoes(&pool, "s").await;
    }
}

#[tokio::test]
async fn a_server_that_never_answers_the_probe_connects() {
    let user = User::default();
    let (entry, _service) = user.entry("s", "http", &["--on-probe", "ignore"]).await;
    assert_echoes(&user.connect(entry).await, "s").await;
}

#[tokio::test]
async fn a_remembered_handshake_gives_way_when_the_server_changes() {
    let user = User::default();
    let port = free_port();
    let servers = json!({ "s": { "url": format!("http://127.0.0.1:{port}/mcp") } });
    for revision in ["2025-06-18", MODERN, "2025-03-26"] {
        let _service = user.listener("s", "http", &["--revision", revision]).serve_on(port).await;
        let pool = user.open(PoolMode::Headless, &servers);
        assert_echoes(&pool, "s").await;
        assert_eq!(server(&pool, "s").revision.as_deref(), Some(revision));
        pool.shutdown().await;
    }
}

#[tokio::test]
async fn the_wrong_transport_in_an_entry_still_connects() {
    for (spoken, declared) in [("sse", "http"), ("http", "sse")] {
        let user = User::default();
        let (entry, _service) = user.entry("s", spoken, &[]).await;
        assert_echoes(&user.connect(with(entry, "type", declared)).await, "s").await;
    }
}

#[tokio::test]
async fn each_failure_names_its_stage() {
    let user = User::default();
    let fine = user.listener("s", "http", &[]).serve().await;
    let failing = user.listener("s", "http", &["--status", "503"]).serve().await;
    let not_mcp = user.listener("s", "http", &["--status", "200"]).serve().await;
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let silent = format!("http://{}/mcp", silent.local_addr().unwrap());
    for (entry, code, words) in [
        (
            json!({ "url": format!("http://127.0.0.1:{}/mcp?key={KEY}", free_port()) }),
            "server_unreachable",
            "refused",
        ),
        (json!({ "url": fine.url("/mcp").replace("http:", "https:") }), "server_tls", "https"),
        (json!({ "url": fine.url("/other") }), "server_http_status", "404"),
        (json!({ "url": failing.url("/mcp") }), "server_http_status", "503"),
        (json!({ "url": not_mcp.url("/mcp") }), "server_not_mcp", "text/plain"),
        (json!({ "url": silent, "startup_timeout_sec": 1 }), "server_timed_out", "1 s"),
    ] {
        let error = server(&user.connect(entry).await, "s").error.unwrap();
        assert!(error.code == code && error.message.contains(words), "{error:?}");
        assert!(!format!("{error:?} {:?}", user.log("s")).contains(KEY));
    }
}

#[tokio::test]
async fn a_bare_401_asks_for_a_sign_in_unless_the_entry_has_its_own_key() {
    for transport in ["http", "sse"] {
        let user = User::default();
        let (entry, _service) =
            user.entry("s", transport, &["--authorization", "Bearer right-0123456789"]).await;
        let keyed = |key| with(entry.clone(), "headers", json!({ "Authorization": format!("Bearer {key}") }));
        assert_echoes(&user.connect(keyed("right-0123456789")).await, "s").await;

        let refused = server(&user.connect(keyed(KEY)).await, "s");
        let error = refused.error.unwrap();
        assert_eq!((refused.status, error.code.as_str()), (ServerStatus::Error, "server_refused_access"));
        assert!(error.message.contains("not accepted") && !error.message.contains(KEY));

        let pool = user.connect(entry).await;
        assert_eq!(server(&pool, "s").status, ServerStatus::Unauthenticated);
        assert_eq!(error_code(&pool, "s"), "sign_in_needed");
        assert_eq!(
            call(&pool, "s", "echo", json!({})).await,
            Err(CallError::NeedsSignIn(berth_protocol::SignInError::SignInNeeded))
        );
    }
}

#[tokio::test]
async fn a_redirect_to_another_origin_is_not_followed() {
    let user = User::default();
    let other = user.listener("other", "http", &[]).serve().await;
    let (entry, _service) = user.entry("s", "http", &["--redirect", &other.url("/mcp")]).await;
    let pool = user.connect(with(entry, "headers", json!({ "X-Api-Key": KEY }))).await;
    assert!(server(&pool, "s").error.unwrap().message.contains(&other.url("/mcp")));
    assert_eq!(user.received("other", "jsonrpc"), 0);
}

#[tokio::test]
async fn the_proxy_variable_is_honoured() {
    let mut user = User::default();
    // A request for a proxy differs only in its first line, so the fixture can stand in for both.
    let proxy = user.listener("s", "http", &[]).serve().await;
    user.sandbox.set_env("HTTP_PROXY", proxy.url(""));
    assert_echoes(&user.connect(json!({ "url": "http://server.invalid/mcp" })).await, "s").await;
}
