//! Why parts of `berth-llm`'s `wire` modules exist: genai by itself gets these wrong.
//! When one of these tests fails after an upgrade, that part can go back to genai.

use berth_tests::model::{Options, Say, Seen};
use futures::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{
    ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, MessageContent, Tool, ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ServiceTarget};

use super::streams::{delta, finish, two_calls_without_indexes};
use super::*;

async fn start(say: Say) -> ScriptedModel {
    ScriptedModel::start_with(Options { key: None, ..Options::default() }, move |_| say.clone()).await
}

async fn send(
    server: &ScriptedModel,
    adapter: AdapterKind,
    name: &str,
    request: ChatRequest,
) -> Option<MessageContent> {
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(format!("{}/", server.base_url())),
        auth: AuthData::from_single(KEY),
        model: ModelIden::new(adapter, name),
    };
    let options = ChatOptions::default()
        .with_capture_content(true)
        .with_capture_reasoning_content(true)
        .with_capture_tool_calls(true)
        .with_extra_body(json!({ "truncate": false }));
    let http = berth_net::client_builder(&Environment::default()).build().unwrap();
    let client = Client::builder().with_reqwest(http).build().unwrap();
    let mut stream = client.exec_chat_stream(target, request, Some(&options)).await.unwrap().stream;
    while let Some(Ok(event)) = stream.next().await {
        if let ChatStreamEvent::End(end) = event {
            return end.captured_content;
        }
    }
    None
}

/// Makes a call, and then sends it back with its result.
async fn two_steps(say: Say, adapter: AdapterKind, name: &str) -> ScriptedModel {
    let (server, request) = (start(say).await, ChatRequest::from_user("Go"));
    let content = send(&server, adapter, name, request.clone()).await.unwrap();
    let result = ToolResponse::from_tool_call(content.tool_calls()[0], "sunny");
    send(
        &server,
        adapter,
        name,
        request.append_message(ChatMessage::assistant(content)).append_message(result),
    )
    .await;
    server
}

async fn first_request(adapter: AdapterKind, name: &str) -> Seen {
    let server = start(Say::text("Hi")).await;
    send(&server, adapter, name, ChatRequest::from_user("Go")).await;
    server.request(0).await
}

#[tokio::test]
async fn on_chat_completions() {
    let server = two_steps(Say::call("weather", json!({})), AdapterKind::OpenAI, "kimi-k3").await;
    assert_eq!(server.rejections(), ["text content is empty"]);
    assert_eq!(first_request(AdapterKind::OpenAI, "qwen4-max").await.model, "qwen4");

    let call =
        delta(json!({ "tool_calls": [{ "id": "a", "function": { "name": "weather", "arguments": "{}" } }] }));
    let body = format!(
        "data: {}\n\ndata: {call}\n\ndata: {}\n\ndata: [DONE]\n\n",
        delta(json!({ "content": "Hi" })),
        finish("stop")
    );
    let content =
        send(&start(Say::raw(200, body)).await, AdapterKind::OpenAI, "m", ChatRequest::from_user("Go")).await;
    assert!(content.unwrap().tool_calls().is_empty(), "it now keeps a call that has no index");
}

#[tokio::test]
async fn on_responses() {
    let say = Say::call("weather", json!({})).with_text("Looking.");
    let replay = two_steps(say, AdapterKind::OpenAIResp, "gpt-6.2-sol").await.request(1).await;
    assert!(replay.contains("Looking.") && !replay.contains("phase"));

    let server = start(two_calls_without_indexes()).await;
    let content = send(&server, AdapterKind::OpenAIResp, "m", ChatRequest::from_user("Go")).await;
    assert_eq!(content.unwrap().tool_calls().len(), 1);
}

#[tokio::test]
async fn on_anthropic() {
    let server = start(Say::text("Hi")).await;
    let request =
        ChatRequest::from_user("Go").with_tools([Tool::new("web_search").with_schema(tool("any").schema)]);
    send(&server, AdapterKind::Anthropic, "claude-opus-5-5", request).await;
    assert_eq!(server.rejections(), ["invalid schema for web_search: the root must have type object"]);
}

#[tokio::test]
async fn on_ollama() {
    assert_eq!(first_request(AdapterKind::Ollama, "llama4").await.body.get("truncate"), None);
}
