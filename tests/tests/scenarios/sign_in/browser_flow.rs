//! The authorization code flow, and each way in which it is stopped.

use std::net::TcpListener;

use berth_protocol::SignInError;
use berth_tests::peers::free_port;
use berth_tests::sandbox::wait_until;
use tokio::io::AsyncWriteExt;

use super::*;

fn redirect_port(record: &Value) -> u16 {
    url::Url::parse(record["client_info"]["redirect_uris"][0].as_str().unwrap()).unwrap().port().unwrap()
}

#[tokio::test]
async fn a_user_signs_in_calls_a_tool_and_signs_out() {
    let service = Service::mock().await;
    let sandbox = user_of(&service.url());
    assert_eq!(listed(&sandbox).await["status"], "unauthenticated");
    assert_eq!(service.seen().await["registrations"], json!([]), "only the user begins a sign-in");

    let mut login = Login::start(&sandbox);
    let mut browser = Browser::default();
    let redirect = browser.redirect_from(&login.address().await).await;
    let listener = redirect.split_once("/callback").unwrap().0;
    for stray in ["/favicon.ico", "/callback", "/other?code=1"] {
        assert_eq!(browser.visit(&format!("{listener}{stray}")).await.status, 404);
    }
    let page = browser.visit(&redirect).await;
    assert!(page.text.contains(r#"data-outcome="done""#) && page.text.contains("登录成功"), "{}", page.text);
    login.end().await.success();
    assert_signed_in(&sandbox).await;

    sandbox.run(&["mcp", "logout", SERVER]).await.success();
    let seen = service.seen().await;
    assert!(
        seen["tokens"]
            .as_array()
            .unwrap()
            .iter()
            .all(|token| seen["revoked"].as_array().unwrap().contains(token))
    );
    assert_eq!(record_file(&sandbox), None);
    assert_eq!(listed(&sandbox).await["status"], "unauthenticated");
}

#[tokio::test]
async fn an_unapproved_server_cannot_begin_a_sign_in() {
    let (service, sandbox) = (Service::mock().await, Sandbox::new());
    sandbox.project_servers(json!({ SERVER: { "url": service.url(), "auth": "oauth" } }));
    assert_fails_with(Login::start(&sandbox).end().await, "approv");
    assert_eq!(service.seen().await["requests"], 0);

    sandbox.run(&["mcp", "approve", SERVER, "--yes"]).await.success();
    log_in(&sandbox).await.success();
}

#[tokio::test]
async fn a_bad_redirect_ends_in_a_clear_message_with_nothing_stored() {
    let service = Service::mock().await;
    let sandbox = user_of(&service.url());
    let planted = "<b>call 555-0100</b>";
    for (redirect, words) in [
        (json!({ "state": "another" }), "belongs to another sign-in"),
        (json!({ "state": null }), "belongs to another sign-in"),
        (json!({ "iss": "https://other.example" }), "but names https://other.example"),
        (json!({ "iss": null }), "does not say that it came from"),
        (json!({ "code": null, "error": "access_denied" }), "was refused in the browser"),
        (json!({ "code": null, "error": "invalid_scope" }), "refused the request (invalid_scope)"),
        (json!({ "iss": "https://other.example", "error": "x", "error_description": planted }), "but names"),
        (json!({ "code": "a-code-that-was-never-given" }), "refused the request (invalid_grant)"),
    ] {
        service.set(json!({ "redirect": redirect })).await;
        let mut login = Login::start(&sandbox);
        let page = Browser::default().visit(&login.address().await).await;
        assert!(page.text.contains(r#"data-outcome="failed""#), "{redirect}: {}", page.text);
        let finished = login.end().await;
        assert!(!format!("{finished}{}", page.text).contains("555-0100"));
        assert_fails_with(finished, words);
        assert_eq!(record_file(&sandbox), None);
    }
    assert_eq!(service.seen().await["tokens"], json!([]));
}

#[tokio::test]
async fn unsafe_metadata_stops_the_sign_in_before_the_browser() {
    let service = Service::mock().await;
    let sandbox = user_of(&service.url());
    for (metadata, words) in [
        (json!({ "authorization_endpoint": "file:///tmp/page.html" }), "uses only https"),
        (json!({ "authorization_endpoint": "javascript:alert(1)" }), "uses only https"),
        (json!({ "token_endpoint": "file:///tmp/token" }), "uses only https"),
        (json!({ "code_challenge_methods_supported": null }), "does not offer PKCE"),
        (json!({ "code_challenge_methods_supported": ["plain"] }), "does not offer PKCE"),
        (json!({ "issuer": "https://other.example" }), "but names https://other.example"),
    ] {
        service.set(json!({ "metadata": metadata })).await;
        assert_fails_with(Login::start(&sandbox).end().await, words);
        assert_eq!(record_file(&sandbox), None);
    }
    assert_eq!(service.seen().await["registrations"], json!([]));
}

#[tokio::test]
async fn the_registration_is_kept_until_its_port_is_taken_or_it_is_forgotten() {
    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    let client_after_login = async || {
        log_in(&sandbox).await.success();
        assert_signed_in(&sandbox).await;
        record(&sandbox)["client_info"]["client_id"].take()
    };
    assert_eq!(client_after_login().await, "client-1");

    let taken = TcpListener::bind(("127.0.0.1", redirect_port(&record(&sandbox)))).unwrap();
    assert_eq!(client_after_login().await, "client-2");
    drop(taken);

    service.set(json!({ "action": "forgetClients" })).await;
    assert_eq!(client_after_login().await, "client-3");
}

#[tokio::test]
async fn the_address_is_pasted_when_the_configured_port_is_taken() {
    let (service, sandbox, port) = (Service::mock().await, Sandbox::new(), free_port());
    let _taken = TcpListener::bind(("127.0.0.1", port)).unwrap();
    let oauth = json!({ "callbackPort": port, "scopes": ["notes"] });
    sandbox.user_servers(json!({ SERVER: { "url": service.url(), "oauth": oauth } }));

    let mut login = Login::start(&sandbox);
    let redirect = Browser::default().redirect_from(&login.address().await).await;
    login.child.stdin.as_mut().unwrap().write_all(format!("oops\n{redirect}\n").as_bytes()).await.unwrap();
    assert!(login.end().await.success().stderr.contains(&format!("Port {port} is taken")));
    assert_eq!(
        (redirect_port(&record(&sandbox)), &record(&sandbox)["tokens"]["scope"]),
        (port, &json!("notes"))
    );
    assert_signed_in(&sandbox).await;
}

#[tokio::test]
async fn a_missing_scope_is_added_by_the_next_sign_in() {
    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    let refused = call(&sandbox, "publish").await.exits_with(1);
    assert!(refused.stderr.contains("more access than you gave it (write)"), "{refused}");
    assert_eq!(record(&sandbox)["berth"]["wanted_scopes"], json!(["read", "write"]));
    assert_signed_in(&sandbox).await;

    log_in(&sandbox).await.success();
    assert_eq!(service.seen().await["authorizations"][1]["scope"], "read write");
    assert!(call(&sandbox, "publish").await.success().stdout.contains("Published"));
}

#[tokio::test]
async fn cancelling_frees_the_port_and_stores_nothing() {
    let (service, sandbox, port) = (Service::mock().await, Sandbox::new(), free_port());
    sandbox.user_servers(json!({ SERVER: { "url": service.url(), "oauth": { "callbackPort": port } } }));
    let is_free = || TcpListener::bind(("127.0.0.1", port)).is_ok();
    let (sign_in, view) = Engine::start(&sandbox).begin(SignInMethod::Usual).await;
    assert_eq!(sign_in.paste(&browser_address(view)), Err(SignInError::SignInPasteUnusable));
    assert!(!is_free());

    let finished = sign_in.finished();
    drop(sign_in);
    assert_eq!(finished.await, Err(SignInError::SignInCancelled));
    wait_until("the port to be free", is_free).await;
    assert_eq!(record_file(&sandbox), None);
}

#[tokio::test]
async fn the_resource_can_be_left_out_for_a_service_that_refuses_it() {
    let service = Service::mock().await;
    service.set(json!({ "refusesResource": true })).await;
    let sandbox = user_of(&service.url());
    assert_fails_with(log_in(&sandbox).await, "invalid_target");

    sandbox.user_servers(json!({ SERVER: { "url": service.url(), "oauth": { "send_resource": false } } }));
    log_in(&sandbox).await.success();
    age_record(&sandbox, -1);
    assert_signed_in(&sandbox).await;
    let seen = service.seen().await;
    assert_eq!((&seen["authorizations"][1]["resource"], &seen["refreshes"]), (&Value::Null, &json!(1)));
}
