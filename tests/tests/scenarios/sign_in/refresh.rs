//! Staying signed in. The mock rotates refresh tokens, and ends the grant if one is used twice.

use berth_protocol::SignInError;
use futures::future::join_all;
use secrecy::ExposeSecret;

use super::*;

async fn bearer(credentials: &Credentials) -> Option<String> {
    credentials.bearer().await.unwrap().map(|token| token.expose_secret().to_owned())
}

async fn expire(service: &Service, sandbox: &Sandbox) {
    service.set(json!({ "action": "expireAccessTokens" })).await;
    age_record(sandbox, -1);
}

async fn wait_for_refresh(service: &Service) {
    wait_for("a refresh", async || (service.seen().await["refreshes"] != 0).then_some(())).await;
}

#[tokio::test]
async fn a_token_is_renewed_shortly_before_its_end_and_once_on_a_401() {
    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    let refreshes_after_call = async || {
        assert_signed_in(&sandbox).await;
        service.seen().await["refreshes"].take()
    };
    assert_eq!(refreshes_after_call().await, 0);
    age_record(&sandbox, 50);
    assert_eq!(refreshes_after_call().await, 1);
    service.set(json!({ "action": "expireAccessTokens" })).await;
    assert_eq!(refreshes_after_call().await, 2);
    assert_eq!(refreshes_after_call().await, 2);
}

#[tokio::test]
async fn many_rejections_of_one_token_cause_one_refresh() {
    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    let engines = [(); 3].map(|()| Engine::start(&sandbox).credentials());
    let (account, rejected) = (engines[0].account(), engines[0].bearer().await.unwrap());

    let retries =
        engines.iter().cycle().take(60).map(|engine| engine.challenged(401, None, rejected.as_ref()));
    for token in join_all(retries).await {
        assert_eq!(token.unwrap().expose_secret(), record(&sandbox)["tokens"]["access_token"]);
    }
    assert_eq!(service.seen().await["refreshes"], 1);
    assert!(account.is_some() && engines[1].account() == account);
}

#[tokio::test]
async fn a_passing_fault_keeps_the_tokens() {
    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    service.set(json!({ "refreshAnswer": [500, {}] })).await;
    age_record(&sandbox, 59);
    assert!(bearer(&Engine::start(&sandbox).credentials()).await.is_some(), "it has not ended yet");

    expire(&service, &sandbox).await;
    let before = record(&sandbox);
    for answer in [
        json!([500, { "error": "invalid_grant" }]),
        json!([429, {}]),
        json!([400, { "error": "temporarily_unavailable" }]),
        json!([200, { "ok": false, "error": "ratelimited" }]),
        json!([403, "<html>Blocked by the hotel's gateway</html>"]),
        json!([200, "<html>Log in to the hotel's network</html>"]),
    ] {
        service.set(json!({ "refreshAnswer": answer })).await;
        let server = listed(&sandbox).await;
        assert_eq!(server["status"], "error", "{answer}: {server}");
        assert_eq!(record(&sandbox), before);
    }
    service.set(json!({ "refreshAnswer": null })).await;
    assert_signed_in(&sandbox).await;
}

#[tokio::test]
async fn a_refused_grant_asks_for_a_sign_in_with_the_reason() {
    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    service.set(json!({ "action": "endGrants" })).await;
    for _ in 0..2 {
        let server = listed(&sandbox).await;
        assert_eq!(server["status"], "unauthenticated");
        assert!(server["error"].to_string().contains("invalid_grant: ******** was revoked"), "{server}");
    }
    assert_eq!(service.seen().await["refreshes"], 1, "a dead token is not sent again");
    log_in(&sandbox).await.success();
    assert_signed_in(&sandbox).await;
}

#[tokio::test]
async fn a_sign_in_and_a_sign_out_by_another_process_are_noticed() {
    let service = Service::mock().await;
    let sandbox = user_of(&service.url());
    let engine = Engine::start(&sandbox);
    let credentials = engine.credentials();
    assert_eq!((bearer(&credentials).await, credentials.store()), (None, None));

    log_in(&sandbox).await.success();
    let token = bearer(&credentials).await.unwrap();
    assert_eq!(
        (engine.auth.secrets().mask(&token).as_ref(), credentials.store()),
        ("********", Some(TokenStore::File))
    );

    sandbox.run(&["mcp", "logout", SERVER]).await.success();
    assert_eq!(bearer(&credentials).await, None);
    assert_eq!(
        credentials.challenged(401, None, Some(&token.into())).await.unwrap_err(),
        SignInError::SignInNeeded
    );
}

#[tokio::test]
async fn a_refresh_outlives_its_caller_and_shutdown_waits_for_it() {
    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    expire(&service, &sandbox).await;
    service.set(json!({ "holdRefresh": true })).await;
    let engine = Engine::start(&sandbox);
    let credentials = engine.credentials();
    tokio::select! {
        _ = credentials.bearer() => panic!("the answer is held back"),
        () = wait_for_refresh(&service) => {}
    }

    let saved_at_exit = async {
        engine.auth.shutdown().await;
        record(&sandbox)["tokens"]["refresh_token"].take()
    };
    let (saved, _) = tokio::join!(saved_at_exit, service.set(json!({ "holdRefresh": false })));
    assert_eq!(saved, service.seen().await["tokens"][3]);
}

#[cfg(unix)]
#[tokio::test]
async fn an_interrupt_in_the_middle_of_a_refresh_does_not_lose_it() {
    use nix::{sys::signal, unistd::Pid};

    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    expire(&service, &sandbox).await;
    service.set(json!({ "holdRefresh": true })).await;
    let child = sandbox.spawn(&["mcp", "call", SERVER, "whoami"]);
    wait_for_refresh(&service).await;
    signal::kill(Pid::from_raw(child.id().unwrap() as i32), signal::SIGINT).unwrap();
    // Time for a process that would not wait to be gone.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    service.set(json!({ "holdRefresh": false })).await;
    finish(child).await.exits_with(130);

    assert_signed_in(&sandbox).await;
    assert_eq!(service.seen().await["refreshes"], 1);
}
