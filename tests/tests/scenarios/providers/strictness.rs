//! The scripted model refuses each fault, or passing it would mean nothing.

use berth_tests::model::{Say, Seen};
use serde_json::Value;

use super::*;

/// A place in a body, what to put there (null removes it), and a part of the expected refusal.
type Fault = (&'static str, Value, &'static str);

async fn resend(server: &ScriptedModel, path: &str, seen: &Seen, body: &Value) -> (u16, String) {
    let mut headers = seen.headers.clone();
    headers.remove("content-length");
    let client = berth_net::client_builder(&Environment::default()).build().unwrap();
    let response = client
        .post(format!("{}/{path}", server.base_url()))
        .headers(headers)
        .json(body)
        .send()
        .await
        .unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

/// Takes a request that Berth made and that passed, and spoils it in one way at a time.
async fn check(name: &str, path: &str, tool: &'static str, schema_key: &str, faults: Vec<Fault>) {
    let server = ScriptedModel::start(|_| Say::call("weather", json!({})).with_reasoning("Hm.")).await;
    let (model, mut messages) = (model(&server, name), vec![Message::user("Go")]);
    let answer = ask(&model, &messages).await.unwrap();
    record(&mut messages, &answer, &[Part::text("sunny")]);
    messages.push(Message::user("More"));
    ask(&model, &messages).await.unwrap();
    let good = server.request(1).await;
    assert_eq!(resend(&server, path, &good, &good.body).await.0, 200);

    let list = tool.rsplit_once("/0").unwrap().0;
    let many = vec![good.body.pointer(list).unwrap()[0].clone(); 513];
    let common = [
        (format!("{tool}/name"), json!("gmail send"), "illegal tool name"),
        (format!("{tool}/{schema_key}/anyOf"), json!([{}]), "anyOf at the top level"),
        (format!("{tool}/{schema_key}/properties/city"), json!({ "type": "array" }), "needs items"),
        (list.to_owned(), many.into(), "too many tools"),
    ];
    for (place, value, reason) in
        faults.into_iter().map(|(place, value, reason)| (place.to_owned(), value, reason)).chain(common)
    {
        let mut body = good.body.clone();
        let (parent, key) = place.rsplit_once('/').unwrap();
        match (body.pointer_mut(parent).unwrap(), value) {
            (Value::Array(items), Value::Null) => drop(items.remove(key.parse().unwrap())),
            (Value::Object(fields), Value::Null) => drop(fields.shift_remove(key).unwrap()),
            (parent, value) => parent[key] = value,
        }
        let (status, reply) = resend(&server, path, &good, &body).await;
        assert!(status == 400 && reply.contains(reason), "{name} at {place}: {status} {reply}");
    }
    let mut keyless = good.clone();
    keyless.headers.clear();
    assert_eq!(resend(&server, path, &keyless, &good.body).await.0, 401);
}

#[tokio::test]
async fn chat_completions() {
    let cases = [
        (
            "deepseek:deepseek-flash",
            vec![
                ("/messages/3", Value::Null, "unanswered"),
                ("/messages/2", Value::Null, "answers no open call"),
                ("/messages/2/reasoning_content", Value::Null, "must be passed back"),
                ("/messages/2/tool_calls/0/function/arguments", json!(""), "not a JSON object"),
                (
                    "/messages/3/content",
                    json!([{ "type": "image_url", "image_url": {} }]),
                    "image in a tool message",
                ),
            ],
        ),
        (
            "gateway:gpt-6-sol",
            vec![
                ("/reasoning_effort", Value::Null, "Function tools"),
                ("/temperature", json!(0), "temperature"),
                ("/max_tokens", json!(9), "max_tokens"),
            ],
        ),
        (
            "kimi:kimi-k3",
            vec![
                ("/messages/2/content", json!(""), "content is empty"),
                ("/tools/0/function/parameters/properties/city/type", Value::Null, "need type"),
            ],
        ),
        ("qwen:qwen4-max", vec![("/tools/0/function/name", json!("search"), "named search")]),
    ];
    for (name, faults) in cases {
        check(name, "chat/completions", "/tools/0/function", "parameters", faults).await;
    }
}

#[tokio::test]
async fn responses() {
    let faults = vec![
        ("/input/3", Value::Null, "unanswered"),
        ("/input/1", Value::Null, "required reasoning item"),
        ("/input/1/encrypted_content", json!("partial"), "could not be verified"),
    ];
    check("openai:gpt-6.2-sol", "responses", "/tools/0", "parameters", faults).await;
}

#[tokio::test]
async fn anthropic() {
    let faults = vec![
        ("/messages/2", Value::Null, "unanswered"),
        ("/messages/1/content/0", Value::Null, "thinking block of a tool_use is missing"),
        ("/messages/1/content/0/thinking", json!("Edited."), "Invalid signature in"),
        ("/system", json!("Edited."), "bound to a different conversation"),
        ("/tools/0/description", json!("Edited."), "bound to a different conversation"),
        ("/messages/0/content", json!("Edited."), "bound to a different conversation"),
        ("/max_tokens", Value::Null, "max_tokens"),
        ("/temperature", json!(0), "temperature"),
        ("/thinking/type", json!("disabled"), "adaptive"),
    ];
    check("anthropic:claude-opus-5-5", "messages", "/tools/0", "input_schema", faults).await;
}

#[tokio::test]
async fn gemini() {
    let faults = vec![
        ("/contents/2", Value::Null, "unanswered"),
        ("/contents/1/parts/0/thoughtSignature", Value::Null, "missing a thought_signature"),
        ("/contents/1/parts/0/thoughtSignature", json!("other"), "Corrupted"),
        ("/contents/2/parts/0/functionResponse/response", json!("text"), "must be an object"),
    ];
    let path = "models/gemini-4-argon:streamGenerateContent";
    check("gemini:gemini-4-argon", path, "/tools/0/functionDeclarations/0", "parametersJsonSchema", faults)
        .await;
}
