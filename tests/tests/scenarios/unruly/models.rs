use std::time::Duration;

use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, finish};
use serde_json::{Value, json};

use super::{peak_mebibytes, start_capped};

const APIS: [&str; 4] = ["chat", "responses", "anthropic", "gemini"];
const TOO_LONG: &str = "without ending";

async fn check(api: &str, case: &str, say: Say, (code, expected): (i32, &str)) {
    let seconds = if code == 124 { "1" } else { "80" };
    let model = ScriptedModel::start(move |_| say.clone()).await;
    let mut user = Sandbox::new();
    user.use_model_with_api(model.base_url(), api);
    let (berth, child) = start_capped(&user, &["-n", "Go", "--timeout", seconds]);
    let run = tokio::spawn(finish(child));
    let mut peak = 0;
    while !run.is_finished() {
        peak = peak_mebibytes(&berth).unwrap_or(peak);
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    println!("{case} on {api}: {peak} MiB");
    let run = run.await.unwrap();
    assert!(
        run.code == Some(code) && run.to_string().contains(expected),
        "{case} on {api}: {:?}\n{run}",
        run.code
    );
}

fn event(frame: &Value) -> String {
    format!("event: {}\ndata: {frame}\n\n", frame["type"].as_str().unwrap_or("message"))
}

/// One call whose arguments never end, or else calls without end.
fn endless_calls(api: &str) -> Say {
    let more = "x".repeat(16 << 10);
    let frame = match api {
        "chat" => {
            json!({ "choices": [{ "delta": { "tool_calls": [{ "function": { "arguments": more } }] } }] })
        }
        "responses" => json!({ "type": "response.output_item.done", "item": { "type": "function_call" } }),
        "anthropic" => json!({ "type": "content_block_delta", "delta": { "partial_json": more } }),
        _ => {
            json!({ "candidates": [{ "content": { "parts": [{ "functionCall": { "name": "f", "args": {} } }] } }] })
        }
    };
    let block = json!({ "type": "content_block_start", "content_block": { "type": "tool_use", "id": "a", "name": "f" } });
    Say::forever(200, if api == "anthropic" { event(&block) } else { String::new() }, event(&frame))
}

#[tokio::test]
async fn a_stream_that_never_ends_is_stopped() {
    let filler = "x".repeat(64 << 10);
    for api in APIS {
        check(api, "endless text", Say::endless(), (1, TOO_LONG)).await;
        check(api, "endless calls", endless_calls(api), (1, TOO_LONG)).await;
        let unending = if matches!(api, "anthropic" | "gemini") { "does not end" } else { TOO_LONG };
        check(api, "endless event", Say::forever(200, "data: ", &filler), (1, unending)).await;
        check(api, "endless error", Say::forever(400, "", &filler), (1, unending)).await;
    }
}

#[tokio::test]
async fn a_stream_that_stalls_is_cut_or_lingers_ends_the_run() {
    for api in ["chat", "anthropic"] {
        check(api, "stalled", Say::text("One two").paused(&Pause::new()), (124, "--timeout")).await;
        check(api, "keep-alives", Say::forever(200, "", ":\n\n".repeat(1000)), (124, "--timeout")).await;
    }
    check("chat", "cut", Say::text("One two").cut(), (1, "broke off")).await;
    let whole =
        event(&json!({ "choices": [{ "delta": { "content": "All done." }, "finish_reason": "stop" }] }));
    check("chat", "keep-alives after the end", Say::forever(200, whole, ":\n\n"), (0, "All done.")).await;
}
