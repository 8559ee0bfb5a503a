//! Conversations of several steps pass every provider's rules.

use berth_llm::{Finish, Streamed, ToolCall};
use berth_protocol::ReasoningEffort;
use berth_tests::model::{Options, Pause, Role, Say, Seen};
use serde_json::Value;

use super::*;

fn weather(seen: &Seen) -> Say {
    let call = |city: &str| ("weather", json!({ "city": city }));
    match seen.new_results() {
        [] => {
            Say::calls([call("上海"), call("Oslo")]).with_text("I will look.").with_reasoning("Two cities.")
        }
        [_, _] => Say::calls([call("Lima")]),
        [only, ..] => Say::text(format!("It is {}.", only.text)).with_reasoning("All known now."),
    }
}

async fn step(model: &Model, messages: &mut Vec<Message>) -> Answer {
    let answer = ask(model, messages).await.unwrap_or_else(|error| panic!("{}: {error}", model.name()));
    record(messages, &answer, &[Part::text("sunny")]);
    answer
}

fn image() -> Part {
    Part::Image { media_type: "image/png".into(), data: "iVBORw0KGgo=".into() }
}

#[tokio::test]
async fn two_turns_pass_on_every_provider_over_one_connection() {
    for name in EACH_API.iter().chain(&OTHER_VENDORS) {
        let server = ScriptedModel::start(weather).await;
        let settings = Settings { temperature: Some(0.3), ..Settings::default() };
        let model = model_with(&server, name, &settings);
        let mut messages = Vec::new();
        for question in ["How is it?", "And now?"] {
            messages.push(Message::user(question));
            let first = step(&model, &mut messages).await;
            let arguments: Vec<_> = first.calls.iter().map(|call| call.arguments.as_str()).collect();
            assert_eq!(arguments, [r#"{"city":"上海"}"#, r#"{"city":"Oslo"}"#], "{name}");
            assert_eq!(
                (first.text.as_str(), first.finish, first.model.as_str()),
                ("I will look.", Finish::Complete, *name)
            );
            step(&model, &mut messages).await;
            assert_eq!(step(&model, &mut messages).await.text, "It is sunny.", "{name}");
        }
        let requests = server.requests();
        assert_eq!(server.rejections(), [""; 0], "{name}");
        assert_eq!(requests[5].model, name.split_once(':').unwrap().1);
        assert_eq!((requests[5].system.as_str(), requests[5].tool_results.len()), ("Be brief.", 6), "{name}");
        assert!(requests.windows(2).all(|pair| pair[1].messages.starts_with(&pair[0].messages)), "{name}");
        assert!(
            requests.windows(2).any(|pair| pair[0].peer == pair[1].peer),
            "{name} reconnects at each step"
        );
    }
}

#[tokio::test]
async fn text_and_reasoning_arrive_while_the_stream_is_open() {
    for name in EACH_API {
        let pause = Pause::new();
        let say = Say::text("你好 world").with_reasoning("Let me see.").with_usage(120, 7).paused(&pause);
        let server = ScriptedModel::saying([say]).await;
        let (mut text, mut reasoning) = (Vec::new(), String::new());
        let prompt = Prompt { system: "", tools: &[], messages: &[Message::user("Hi")] };
        let on = |streamed: Streamed| match streamed {
            Streamed::Reasoning(more) => reasoning += more,
            Streamed::Text(more) => {
                text.push(more.to_owned());
                pause.release();
            }
            Streamed::Retrying { cause, .. } => panic!("{cause}"),
        };
        let answer = model(&server, name).complete(prompt, on).await.unwrap();
        assert_eq!(text, ["你好 ", "world"], "{name}");
        assert_eq!([reasoning, answer.reasoning], ["Let me see."; 2], "{name}");
        assert_eq!((answer.usage.input_tokens, answer.usage.output_tokens), (120, 7), "{name}");
        assert_eq!(answer.usage.cost_usd.is_some(), !name.starts_with("ollama"), "{name}");
        let seen = server.request(0).await;
        assert!(seen.ended_at().unwrap() >= seen.received_at);
    }
}

#[tokio::test]
async fn any_model_can_take_over_in_the_middle_of_a_turn() {
    let server = ScriptedModel::start(weather).await;
    let models = User::at(&server.base_url()).models();
    let names = EACH_API.iter().chain(&["anthropic:claude-haiku-5-5", "gateway:gpt-6-sol", "kimi:kimi-k3"]);
    let all: Vec<Model> =
        names.map(|name| models.resolve(Some(name), &Settings::default()).unwrap()).collect();
    for first in &all {
        for second in &all {
            let mut messages = vec![Message::user("How is it?")];
            step(first, &mut messages).await;
            step(second, &mut messages).await;
            assert_eq!(step(first, &mut messages).await.text, "It is sunny.");
        }
    }
    assert_eq!(server.rejections(), [""; 0]);
}

#[tokio::test]
async fn a_broken_history_is_repaired() {
    let call = |id: &str, name: &str, arguments: &str| ToolCall {
        id: id.into(),
        name: name.into(),
        arguments: arguments.into(),
    };
    let result = |id: &str, text: &str| Message::ToolResult {
        call_id: id.into(),
        parts: vec![Part::text(text)],
        is_error: false,
    };
    let said = |text: &str, calls| {
        Message::Assistant(Answer { text: text.into(), calls, model: "kimi:old".into(), ..Answer::default() })
    };
    let messages = [
        result("orphan", "lost"),
        said(
            "",
            vec![
                call("functions.a:0", "gmail.send", "{\"to\": \"x"),
                call("b", "weather", ""),
                call("c", "weather", "[]"),
            ],
        ),
        result("c", " "),
        Message::user("Typed meanwhile"),
        result("functions.a:0", "sent"),
        result("functions.a:0", "sent twice"),
        said(" ", vec![]),
        Message::user(""),
        said("Half an ans", vec![]),
    ];
    for name in EACH_API {
        let server = ScriptedModel::saying([Say::text("wer")]).await;
        ask(&model(&server, name), &messages).await.unwrap();
        let seen = server.request(0).await;
        let results: Vec<_> = seen.tool_results.iter().map(|result| result.text.as_str()).collect();
        assert_eq!(
            results,
            ["sent", "This call was interrupted, and its outcome is unknown.", "(no output)"],
            "{name}"
        );
        let users = seen.messages.iter().filter(|message| message.role == Role::User);
        assert_eq!(
            users.map(|user| &user.text).collect::<Vec<_>>(),
            ["Continue.", "Typed meanwhile", "Continue."],
            "{name}"
        );
    }
}

#[tokio::test]
async fn awkward_names_and_schemas_pass_and_calls_come_back_under_the_real_name() {
    let long = "n".repeat(65);
    let names =
        ["gmail.send", "gmail send", "3d", "search", "web_search", "googleSearch", "查询", "搜索", &long];
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$defs": { "Tags": { "anyOf": [{ "type": "array" }, { "type": "null" }] } },
        "oneOf": [
            { "properties": { "tags": { "$ref": "#/$defs/Tags", "description": "Tags" }, "any": true } },
            { "properties": { "id": { "type": "string", "pattern": "^(?!x)" } } },
        ],
    });
    let tools = names.map(|name| ToolSpec { schema: schema.clone(), ..tool(name) });
    for name in EACH_API.iter().chain(&OTHER_VENDORS) {
        let server =
            ScriptedModel::start(|seen| Say::calls(seen.tool_names.iter().map(|name| (name, json!({})))))
                .await;
        let (model, mut messages) = (model(&server, name), vec![Message::user("Go")]);
        for _ in 0..2 {
            let answer = model
                .complete(Prompt { system: "", tools: &tools, messages: &messages }, |_| {})
                .await
                .unwrap();
            assert_eq!(answer.calls.iter().map(|call| &call.name).collect::<Vec<_>>(), names, "{name}");
            record(&mut messages, &answer, &[Part::text("done")]);
        }
        let sent = &server.request(0).await.tools[0].schema["properties"];
        assert_eq!(sent.as_object().unwrap().keys().collect::<Vec<_>>(), ["tags", "any", "id"]);
    }
}

#[tokio::test]
async fn images_in_results_reach_only_models_that_see() {
    let cases = EACH_API.map(|name| (name, 2, 0)).into_iter();
    // The second is not known to be text-only, so it is asked once, and only once.
    for (name, images, refusals) in
        cases.chain([("deepseek:deepseek-v4-pro", 0, 0), ("gateway:only-text", 0, 1)])
    {
        let server = ScriptedModel::start(weather).await;
        let (model, mut messages) = (model(&server, name), vec![Message::user("Look")]);
        let answer = ask(&model, &messages).await.unwrap();
        record(&mut messages, &answer, &[Part::text("A map"), image()]);
        step(&model, &mut messages).await;
        step(&model, &mut messages).await;
        let last = server.request(2).await;
        assert_eq!((last.images(), server.rejections().len()), (images, refusals), "{name}");
        assert_eq!(last.tool_results[0].text.contains("left out"), images == 0, "{name}");
        assert!(last.messages.iter().all(|message| !message.text.contains("iVBOR")), "{name}");
    }
}

#[tokio::test]
async fn a_changed_tool_list_costs_one_refusal_on_anthropic() {
    let server = ScriptedModel::start(weather).await;
    let mut messages = vec![Message::user("How is it?")];
    step(&model(&server, "anthropic:claude-opus-5-5"), &mut messages).await;
    let tools = [tool("weather"), tool("added")];
    for _ in 0..2 {
        // A new model each time, as after a restart.
        let prompt = Prompt { system: "Be brief.", tools: &tools, messages: &messages };
        let answer = model(&server, "anthropic:claude-opus-5-5").complete(prompt, |_| {}).await.unwrap();
        record(&mut messages, &answer, &[Part::text("sunny")]);
    }
    let rejections = server.rejections();
    assert!(matches!(rejections.as_slice(), [only] if only.contains("bound to")), "{rejections:?}");
    let last = server.request(2).await.body;
    assert_eq!(last["thinking"]["block_binding"]["prefix_mismatch_behavior"], "drop_block");
    let marked = ["/system/0", "/messages/2/content/1", "/messages/4/content/0"];
    assert!(marked.iter().all(|place| last.pointer(place).unwrap().get("cache_control").is_some()), "{last}");
}

#[tokio::test]
async fn each_vendor_gets_its_own_switches() {
    use ReasoningEffort::{High, Max, Off};
    let cases = [
        (
            "deepseek:deepseek-flash",
            None,
            json!({ "/temperature": 0.0, "/thinking": null, "/messages/2/reasoning_content": "Two cities." }),
        ),
        (
            "deepseek:deepseek-flash",
            Some(Off),
            json!({ "/thinking/type": "disabled", "/reasoning_effort": null }),
        ),
        (
            "deepseek:deepseek-flash",
            Some(Max),
            json!({ "/thinking/type": "enabled", "/reasoning_effort": "max" }),
        ),
        ("qwen:qwen4-max", None, json!({ "/temperature": null, "/reasoning_effort": null })),
        ("qwen:qwen4-max", Some(Off), json!({ "/enable_thinking": false })),
        (
            "glm:glm-5.3",
            Some(Off),
            json!({ "/thinking": { "type": "enabled", "clear_thinking": false }, "/tool_stream": true }),
        ),
        (
            "openrouter:anthropic/claude-opus-5.5",
            Some(High),
            json!({ "/reasoning/effort": "high", "/cache_control/type": "ephemeral" }),
        ),
        (
            "openai:gpt-6.2-sol",
            Some(High),
            json!({
                "/store": false, "/tools/0/strict": false, "/reasoning/effort": "high", "/input/2/phase": "commentary",
            }),
        ),
        (
            "anthropic:claude-opus-5-5",
            Some(Off),
            json!({ "/thinking/type": "adaptive", "/output_config/effort": "low" }),
        ),
        (
            "gemini:gemini-4-argon",
            Some(High),
            json!({
                "/generationConfig/thinkingConfig": { "includeThoughts": true, "thinkingLevel": "HIGH" },
                "/contents/1/parts/1/thoughtSignature": "signed-by-gemini-4-argon",
                "/contents/1/parts/1/functionCall/id": null,
                "/contents/1/parts/2/thoughtSignature": null,
            }),
        ),
        ("ollama:llama4", None, json!({ "/truncate": false, "/options/num_ctx": 32_768 })),
    ];
    for (name, reasoning_effort, expected) in cases {
        let server = ScriptedModel::start(weather).await;
        let model = model_with(&server, name, &Settings { reasoning_effort, ..Settings::default() });
        let mut messages = vec![Message::user("How is it?")];
        step(&model, &mut messages).await;
        step(&model, &mut messages).await;
        let body = server.request(1).await.body;
        for (place, value) in expected.as_object().unwrap() {
            assert_eq!(body.pointer(place).unwrap_or(&Value::Null), value, "{name} at {place}");
        }
        assert_eq!(server.rejections(), [""; 0], "{name}");
    }
}

#[tokio::test]
async fn too_much_is_an_error_on_every_api() {
    let server =
        ScriptedModel::start_with(Options { context_tokens: Some(500), ..Options::default() }, weather).await;
    for name in EACH_API {
        let model = model(&server, name);
        greet(&model).await.unwrap();
        assert_eq!(
            ask(&model, &[Message::user("word ".repeat(500))]).await,
            Err(ModelError::ContextOverflow),
            "{name}"
        );
    }
    let tools: Vec<_> = (0..129).map(|number| tool(&format!("tool{number}"))).collect();
    let outcome = model(&server, EACH_API[0])
        .complete(Prompt { system: "", tools: &tools, messages: &[] }, |_| {})
        .await;
    assert_eq!(code(outcome.unwrap_err()), "model_too_many_tools");
}

#[tokio::test]
async fn a_call_cut_off_by_the_limit_is_marked_and_not_replayed_raw() {
    for name in EACH_API {
        let server = ScriptedModel::saying([
            Say::raw_call("weather", "{\"city\": \"Os").at_limit(),
            Say::text("Sorry"),
        ])
        .await;
        let (model, mut messages) = (model(&server, name), vec![Message::user("Go")]);
        let answer = step(&model, &mut messages).await;
        assert_eq!(
            (answer.finish, answer.calls[0].arguments.as_str()),
            (Finish::Length, "{\"city\": \"Os"),
            "{name}"
        );
        assert_eq!(step(&model, &mut messages).await.text, "Sorry");
    }
}
