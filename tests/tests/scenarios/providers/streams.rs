//! Streams as particular servers write them.

use berth_llm::Finish;
use berth_protocol::Usage;
use berth_tests::model::Say;
use serde_json::Value;

use super::*;

pub(super) fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta }] })
}

pub(super) fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "finish_reason": reason }] })
}

/// The answer, and the request that replays it.
async fn read_and_replay(name: &str, say: Say) -> (Answer, Value) {
    let server = ScriptedModel::saying([say, Say::text("Done")]).await;
    let (model, mut messages) = (model(&server, name), vec![Message::user("Go")]);
    let answer = ask(&model, &messages).await.unwrap();
    record(&mut messages, &answer, &[Part::text("sunny")]);
    ask(&model, &messages).await.unwrap();
    (answer, server.request(1).await.body)
}

#[tokio::test]
async fn calls_with_no_index_id_or_arguments_and_a_plain_stop() {
    let call = |fields: Value| delta(json!({ "content": null, "tool_calls": [fields] }));
    let signed = json!({ "google": { "thought_signature": "c2ln" } });
    let frames = [
        json!({ "choices": [], "error": null, "usage": null }),
        call(
            json!({ "id": "", "function": { "name": "weather", "arguments": "{\"city\":\"A\"}" }, "extra_content": signed }),
        ),
        call(json!({ "id": "", "function": { "name": "weather", "arguments": "{\"city\":\"B\"}" } })),
        call(json!({ "function": { "name": "clock", "arguments": "" } })),
        finish("stop"),
    ];
    let (answer, replay) = read_and_replay("gateway:gemini-3.8-flash", Say::frames(frames)).await;
    let calls: Vec<_> = answer.calls.iter().map(|call| [call.name.as_str(), &call.arguments]).collect();
    assert_eq!(calls, [["weather", "{\"city\":\"A\"}"], ["weather", "{\"city\":\"B\"}"], ["clock", "{}"]]);
    assert_eq!(replay["messages"][2]["tool_calls"][0]["extra_content"], signed);
}

#[tokio::test]
async fn an_id_that_a_server_reuses_is_replaced() {
    let call = json!({ "tool_calls": [{ "index": 0, "id": "call_0", "function": { "name": "weather" } }] });
    let server =
        ScriptedModel::start(move |_| Say::frames([delta(call.clone()), finish("tool_calls")])).await;
    let (model, mut messages) = (model(&server, "gateway:m"), vec![Message::user("Go")]);
    let mut ids = Vec::new();
    for _ in 0..3 {
        let answer = ask(&model, &messages).await.unwrap();
        record(&mut messages, &answer, &[Part::text("sunny")]);
        ids.push(answer.calls[0].id.clone());
    }
    assert!(ids[0] == "call_0" && ids[1] != ids[0] && ids[2] != ids[1], "{ids:?}");
}

#[tokio::test]
async fn openrouter_s_signed_reasoning_is_merged_replayed_and_dropped_if_refused() {
    let detail = |fields: Value| delta(json!({ "reasoning": fields["text"], "reasoning_details": [fields] }));
    let frames = [
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "Let me ", "signature": "" })),
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "see." })),
        detail(json!({ "type": "reasoning.text", "index": 0, "signature": "c2ln" })),
        delta(json!({ "content": "Hi" })),
        finish("stop"),
    ];
    let refusal = Say::error(400, "Corrupted thought signature.");
    let server =
        ScriptedModel::saying([Say::frames(frames), refusal, Say::text("Two"), Say::text("Three")]).await;
    let (model, mut messages) = (model(&server, "openrouter:google/gemini-3.8-flash"), Vec::new());
    for reasoning in ["Let me see.", "", ""] {
        messages.push(Message::user("Go"));
        let answer = ask(&model, &messages).await.unwrap();
        assert_eq!(answer.reasoning, reasoning);
        record(&mut messages, &answer, &[]);
    }
    let sent: Vec<_> =
        server.requests().iter().map(|seen| seen.body["messages"][2]["reasoning_details"].clone()).collect();
    let merged =
        json!([{ "type": "reasoning.text", "index": 0, "text": "Let me see.", "signature": "c2ln" }]);
    assert_eq!(sent[1..], [merged, Value::Null, Value::Null]);
}

pub(super) fn two_calls_without_indexes() -> Say {
    let done = |id: &str| {
        let item = json!({ "type": "function_call", "call_id": id, "name": "weather", "arguments": "{}" });
        json!({ "type": "response.output_item.done", "item": item })
    };
    let response = json!({ "id": "r", "model": "m", "status": "completed", "output": [] });
    Say::frames([done("a"), done("b"), json!({ "type": "response.completed", "response": response })])
}

#[tokio::test]
async fn llama_cpp_s_responses_stream_has_no_indexes() {
    let (answer, _) = read_and_replay("openai:local", two_calls_without_indexes()).await;
    assert_eq!(answer.calls.iter().map(|call| &call.id).collect::<Vec<_>>(), ["a", "b"]);
}

#[tokio::test]
async fn comments_and_windows_line_ends_are_read() {
    let body = format!(
        ": keep-alive\r\n\r\ndata:{}\r\n\r\ndata: {}\r\n\r\n",
        delta(json!({ "content": "Hi" })),
        finish("new_reason")
    );
    let (answer, _) = read_and_replay("gateway:m", Say::raw(200, body)).await;
    assert_eq!(
        (answer.text.as_str(), answer.finish, answer.usage),
        ("Hi", Finish::Complete, Usage::default())
    );
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_understood() {
    let whole = json!({ "choices": [{ "message": { "content": "Hi" }, "finish_reason": "stop" }] });
    assert_eq!(read_and_replay("gateway:m", Say::raw(200, whole.to_string())).await.0.text, "Hi");
}

#[tokio::test]
async fn cached_tokens_are_counted_wherever_they_are_reported() {
    let chat = |usage: Value| {
        vec![
            delta(json!({ "content": "Hi" })),
            json!({ "choices": [{ "finish_reason": "stop", "usage": usage }] }),
        ]
    };
    let gemini_usage = json!({ "promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 4, "thoughtsTokenCount": 6 });
    let anthropic_usage =
        json!({ "input_tokens": 30, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 10 });
    let responses_usage =
        json!({ "input_tokens": 100, "output_tokens": 10, "input_tokens_details": { "cached_tokens": 60 } });
    let cases = [
        (
            "gateway:m",
            None,
            chat(json!({ "prompt_tokens": 100, "completion_tokens": 10, "prompt_cache_hit_tokens": 60 })),
        ),
        (
            "openrouter:m",
            Some(250_000),
            chat(json!({
                "prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": { "cached_tokens": 60 }, "cost": 0.25,
            })),
        ),
        (
            "openai:m",
            None,
            vec![json!({ "type": "response.completed", "response": { "usage": responses_usage } })],
        ),
        (
            "gemini:m",
            None,
            vec![json!({ "candidates": [{ "finishReason": "STOP" }], "usageMetadata": gemini_usage })],
        ),
        (
            "anthropic:claude-opus-5-5",
            Some(30 * 4 + 12 + 10 * 5 + 10 * 20),
            vec![
                json!({ "type": "message_start", "message": { "usage": anthropic_usage } }),
                json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 10 } }),
                json!({ "type": "message_stop" }),
            ],
        ),
    ];
    for (name, millionths, frames) in cases {
        let server = ScriptedModel::saying([Say::frames(frames)]).await;
        let usage = greet(&model(&server, name)).await.unwrap().usage;
        assert_eq!(
            (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens),
            (100, 60, 10),
            "{name}"
        );
        assert_eq!(usage.cost_usd.map(|cost| (cost * 1e6).round() as u64), millionths, "{name}");
    }
}

#[tokio::test]
async fn a_filter_s_verdict_is_a_refusal() {
    for (name, frame) in [
        ("glm:glm-5.4", finish("sensitive")),
        ("gemini:m", json!({ "promptFeedback": { "blockReason": "SAFETY" } })),
        ("gemini:m", json!({ "candidates": [{ "finishReason": "PROHIBITED_CONTENT" }] })),
    ] {
        let server = ScriptedModel::saying([Say::frames([frame])]).await;
        assert_eq!(greet(&model(&server, name)).await.unwrap().finish, Finish::Refused, "{name}");
    }
}

#[tokio::test]
async fn anthropic_s_other_deltas_are_passed_over() {
    let delta = |delta: Value| json!({ "type": "content_block_delta", "index": 0, "delta": delta });
    let frames = [
        json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } }),
        delta(json!({ "type": "citations_delta", "citation": { "type": "char_location" } })),
        delta(json!({ "type": "text_delta", "text": "Cited." })),
        json!({ "type": "message_stop" }),
    ];
    assert_eq!(read_and_replay("anthropic:m", Say::frames(frames)).await.0.text, "Cited.");
}

#[tokio::test]
async fn every_thought_in_one_of_gemini_s_frames_is_kept() {
    let parts =
        json!([{ "text": "One. ", "thought": true }, { "text": "Two.", "thought": true }, { "text": "Hi" }]);
    let frame = json!({ "candidates": [{ "content": { "parts": parts }, "finishReason": "STOP" }] });
    let (answer, _) = read_and_replay("gemini:m", Say::frames([frame])).await;
    assert_eq!([answer.reasoning, answer.text], ["One. Two.", "Hi"]);
}
