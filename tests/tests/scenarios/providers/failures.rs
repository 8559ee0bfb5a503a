//! What is retried, what is not, and what the user is told.

use std::time::Duration;

use berth_llm::{Patience, Streamed};
use berth_tests::model::{Pause, Say};
use serde_json::Value;
use tokio::io::{AsyncReadExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;

use super::streams::{delta, finish};
use super::*;

const NO_RETRIES: Patience = Patience { silence: Duration::from_secs(120), retries: 0 };

/// The first failure's code, and the wait before a retry if one is due. The wait itself is not sat out.
async fn first_failure(name: &str, say: Say) -> (String, Option<u64>) {
    let server = ScriptedModel::saying([say]).await;
    let (model, (sender, mut retries)) = (model(&server, name), mpsc::unbounded_channel());
    let prompt = Prompt { system: "", tools: &[], messages: &[Message::user("Hi")] };
    let on = |streamed: Streamed| {
        if let Streamed::Retrying { delay_ms, cause, .. } = streamed {
            sender.send((code(cause.clone()), Some(delay_ms))).unwrap();
        }
    };
    tokio::select! {
        biased;
        retry = retries.recv() => retry.unwrap(),
        outcome = model.complete(prompt, on) => (code(outcome.unwrap_err()), None),
    }
}

#[tokio::test]
async fn each_refusal_has_its_cause_and_its_wait() {
    let error = |status: u16, error: Value| Say::raw(status, json!({ "error": error }).to_string());
    let gemini = |quota: &str| {
        error(429, json!({ "details": [{ "violations": [{ "quotaId": quota }] }, { "retryDelay": "1.5s" }] }))
    };
    let busy = || Say::error(429, "Slow down");
    let cases = [
        (busy(), "model_rate_limited", Some(500)),
        (busy().retry_after(7), "model_rate_limited", Some(7000)),
        (busy().retry_after(7).with_header("retry-after-ms", "20"), "model_rate_limited", Some(20)),
        (busy().with_header("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"), "model_rate_limited", Some(0)),
        (busy().with_header("retry-after", "-1"), "model_rate_limited", Some(500)),
        (busy().retry_after(3600), "model_rate_limited", None),
        (busy().with_header("x-should-retry", "false"), "model_rate_limited", None),
        (gemini("GenerateRequestsPerMinutePerProject"), "model_rate_limited", Some(1500)),
        (gemini("GenerateRequestsPerDayPerProject"), "model_quota_spent", None),
        (error(429, json!({ "code": "insufficient_quota" })).retry_after(1), "model_quota_spent", None),
        (error(429, json!({ "type": "enforced_spend_limit_reached" })), "model_quota_spent", None),
        (Say::error(429, "余额不足或无可用资源包"), "model_quota_spent", None),
        (Say::error(403, "Your balance is too low"), "model_quota_spent", None),
        (Say::error(402, "Add credits"), "model_quota_spent", None),
        (
            Say::error(402, "Credits are held by other requests").retry_after(2),
            "model_rate_limited",
            Some(2000),
        ),
        (Say::error(529, "Overloaded"), "model_unavailable", Some(500)),
        (Say::raw(502, "<html>Load balancer</html>"), "model_unavailable", Some(500)),
        (Say::error(422, "Bad field"), "model_request_refused", None),
        (Say::error(404, "No such model"), "model_not_found", None),
        (Say::error(400, "Range of input length should be [1, 30720]"), "context_overflow", None),
        (error(400, json!({ "code": "1261", "message": "Prompt 超长" })), "context_overflow", None),
        (error(500, json!({ "type": "exceed_context_size_error" })), "context_overflow", None),
        (Say::raw(200, "<html>Welcome</html>"), "model_reply_unreadable", None),
        (
            Say::frames([json!({ "error": { "code": 429, "message": "Upstream" } })]),
            "model_rate_limited",
            Some(500),
        ),
        (
            Say::frames([delta(json!({ "content": "Hi" })), finish("insufficient_system_resource")]),
            "model_unavailable",
            Some(500),
        ),
    ];
    for (say, code, wait) in cases {
        let case = format!("{say:?}");
        assert_eq!(first_failure("gateway:m", say).await, (code.to_owned(), wait), "{case}");
    }
}

#[tokio::test]
async fn errors_inside_a_stream_are_read_on_every_api() {
    let failed = |code: &str| json!({ "type": "response.failed", "response": { "error": { "code": code } } });
    let cases = [
        (
            "anthropic:m",
            Say::frames([json!({ "type": "error", "error": { "type": "overloaded_error" } })]),
            "model_unavailable",
        ),
        ("openai:m", Say::frames([failed("context_length_exceeded")]), "context_overflow"),
        ("openai:m", Say::frames([failed("insufficient_quota")]), "model_quota_spent"),
        (
            "gemini:m",
            Say::frames([json!({ "candidates": [{ "finishReason": "MALFORMED_FUNCTION_CALL" }] })]),
            "model_unavailable",
        ),
        ("ollama:m", Say::raw(200, "{\"error\":\"the runner stopped\"}\n"), "model_unavailable"),
    ];
    for (name, say, code) in cases {
        assert_eq!(
            first_failure(name, say).await,
            (code.to_owned(), (code == "model_unavailable").then_some(500)),
            "{name}"
        );
    }
}

#[tokio::test]
async fn a_cut_stream_is_asked_again_and_its_calls_are_dropped() {
    let attempts = EACH_API.map(|name| async move {
        let cut = Say::call("weather", json!({})).with_text("Half").cut();
        let server = ScriptedModel::saying([cut.clone(), cut, Say::text("Whole")]).await;
        let model = model(&server, name);
        let once = greet(&model.clone().with_patience(NO_RETRIES)).await;
        assert_eq!(code(once.unwrap_err()), "model_stream_cut", "{name}");
        let answer = greet(&model).await.unwrap();
        assert_eq!((answer.text.as_str(), answer.calls.len()), ("Whole", 0), "{name}");
    });
    futures::future::join_all(attempts).await;
}

#[tokio::test]
async fn a_connection_closed_before_the_reply_is_replaced_without_a_retry() {
    for name in EACH_API {
        let server = ScriptedModel::saying([Say::text("Hi")]).await;
        let behind = url::Url::parse(&server.base_url()).unwrap().port().unwrap();
        let front = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let user = User::at(&format!("http://{}/v1", front.local_addr().unwrap()));
        tokio::spawn(async move {
            front.accept().await?.0.read_u8().await?;
            let (mut second, _) = front.accept().await?;
            copy_bidirectional(&mut second, &mut TcpStream::connect(("127.0.0.1", behind)).await?).await
        });
        let model = user.models().resolve(Some(name), &Settings::default()).unwrap();
        assert_eq!(greet(&model.with_patience(NO_RETRIES)).await.unwrap().text, "Hi", "{name}");
    }
}

#[tokio::test]
async fn retries_end() {
    let server = ScriptedModel::start(|_| Say::error(500, "Always").retry_after(0)).await;
    assert_eq!(code(greet(&model(&server, "gateway:m")).await.unwrap_err()), "model_unavailable");
    assert_eq!(server.requests().len(), 4);
}

#[tokio::test]
async fn stalled_and_endless_streams_are_ended() {
    for name in EACH_API {
        let stalled = ScriptedModel::saying([Say::text("One two").paused(&Pause::new())]).await;
        let hasty =
            model(&stalled, name).with_patience(Patience { silence: Duration::from_millis(100), retries: 0 });
        assert_eq!(code(greet(&hasty).await.unwrap_err()), "model_stalled", "{name}");
    }
    let one_line = Say::raw(200, format!("data: {}", "x".repeat(9 << 20)));
    assert_eq!(first_failure("gateway:m", one_line).await.0, "model_answer_endless");
    for name in ["gateway:m", "anthropic:m", "ollama:m"] {
        assert_eq!(
            first_failure(name, Say::endless()).await,
            ("model_answer_endless".to_owned(), None),
            "{name}"
        );
    }
}

/// The window has several threads, on which genai could read on without ever giving way.
#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn an_event_that_never_ends_is_given_up_on_several_threads() {
    let server = ScriptedModel::saying([Say::forever(200, "data: ", "x".repeat(64 << 10))]).await;
    let model = model(&server, "anthropic:m");
    let failure = tokio::spawn(async move { greet(&model).await.unwrap_err() }).await.unwrap();
    assert!(failure.to_string().contains("does not end"), "{failure}");
}

#[tokio::test]
async fn an_option_that_the_model_refuses_is_left_out_from_then_on() {
    let server = ScriptedModel::start(|seen| match seen.body.get("temperature") {
        Some(_) => Say::error(400, "Unsupported parameter: 'temperature'"),
        None => Say::text("Hi"),
    })
    .await;
    let model = model_with(&server, "gateway:m", &Settings { temperature: Some(0.2), ..Settings::default() });
    greet(&model).await.unwrap();
    greet(&model).await.unwrap();
    assert_eq!(server.requests().len(), 3);
}

#[tokio::test]
async fn errors_never_carry_the_key_or_the_address_s_secrets() {
    let padding = "x".repeat(390);
    let server = ScriptedModel::start(move |_| Say::error(401, format!("{padding}{KEY} {KEY}"))).await;
    for name in EACH_API {
        let error = greet(&model(&server, name)).await.unwrap_err();
        assert!(!format!("{error:?}").contains(&KEY[..8]), "{error}");
        assert_eq!(code(error), "model_key_refused");
    }

    let port = berth_tests::peers::free_port();
    let user = User::at(&format!("http://me:hunter2@127.0.0.1:{port}/v1?token=hunter2"));
    for name in EACH_API {
        let model =
            user.models().resolve(Some(name), &Settings::default()).unwrap().with_patience(NO_RETRIES);
        let error = greet(&model).await.unwrap_err();
        assert!(!format!("{error:?}").contains("hunter2"), "{error}");
        assert_eq!(code(error), "model_unreachable", "{name}");
    }
}
