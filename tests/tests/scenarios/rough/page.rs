//! Makes the page's own requests in the real window, faster than clicks could, and hears its events.

use berth_tests::sandbox::wait_for;
use berth_tests::window::Window;
use serde_json::{Value, json};

/// The reply or the problem. `None` if the window is gone.
pub async fn try_request(window: &Window<'_>, request: Value) -> Option<Result<Value, Value>> {
    let script = "return __TAURI_INTERNALS__.invoke('request', { request: arguments[0] })
                      .then((Ok) => ({ Ok }), (Err) => ({ Err }))";
    serde_json::from_value(window.client.execute(script, vec![request]).await.ok()?).ok()
}

pub async fn request(window: &Window<'_>, request: Value) -> Value {
    let outcome = try_request(window, request.clone()).await.expect("the window answers");
    outcome.unwrap_or_else(|problem| panic!("{request} failed: {problem}"))["value"].take()
}

pub fn rule(effect: &str, tool: &str) -> Value {
    json!({ "type": "add_rule", "rule": { "id": 0, "effect": effect, "tool": tool } })
}

/// Takes the events for [`heard`], from a new snapshot on. The page no longer gets them.
pub async fn listen(window: &Window<'_>) {
    let script = "window.heard = [];
        const events = (batch) => (typeof batch === 'string' ? JSON.parse(batch) : batch).map(({ event }) => event);
        const hear = ({ message = [] }) => heard.push(...events(message));
        const channel = `__CHANNEL__:${__TAURI_INTERNALS__.transformCallback(hear)}`;
        return __TAURI_INTERNALS__.invoke('subscribe', { channel })";
    window.evaluate(script).await;
}

pub async fn heard(window: &Window<'_>) -> Vec<Value> {
    serde_json::from_value(window.evaluate("return heard").await).unwrap()
}

/// Makes a request that starts a turn, says yes to all that the turn asks, and gives the request's reply.
pub async fn run_turn(window: &Window<'_>, start: Value) -> Value {
    let mut known = heard(window).await.len();
    let reply = request(window, start).await;
    wait_for("the turn to end", async || {
        for event in heard(window).await.split_off(known) {
            known += 1;
            if event["type"] == "question" {
                request(window, allow(&event["question"]["id"])).await;
            } else if event["type"] == "turn_over" {
                return Some(());
            }
        }
        None
    })
    .await;
    reply
}

pub fn allow(question: &Value) -> Value {
    json!({ "type": "answer", "question": question, "answer": { "type": "allow" } })
}
