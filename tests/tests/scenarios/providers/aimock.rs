//! Stream parsing, checked against a mock that others wrote.

use berth_llm::Finish;
use berth_tests::peers;

use super::*;

#[tokio::test]
async fn its_text_reasoning_calls_and_errors_are_read_on_every_api() {
    let call = |city: &str| json!({ "name": "weather", "arguments": json!({ "city": city }).to_string() });
    let (text, reasoning) = ("上海 is sunny, and so is Oslo.", "The user wants two cities, so I look twice.");
    let fixtures = json!({ "fixtures": [
        { "match": { "userMessage": "look" }, "response": { "reasoning": reasoning, "toolCalls": [call("上海"), call("Oslo")] }, "chunkSize": 3 },
        { "match": { "userMessage": "tell" }, "response": { "reasoning": reasoning, "content": text }, "chunkSize": 3 },
        { "match": { "userMessage": "fail" }, "response": { "error": { "message": "No entry", "type": "authentication_error" }, "status": 401 } },
    ] });
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("fixtures.json");
    std::fs::write(&file, fixtures.to_string()).unwrap();
    let server = peers::aimock(&file).serve().await;

    for name in EACH_API {
        let root = if name.starts_with("gemini") { "/v1beta" } else { "/v1" };
        let model = User::at(&server.url(root)).models().resolve(Some(name), &Settings::default()).unwrap();
        let answer = async |question: &str| ask(&model, &[Message::user(question)]).await;

        let looked = answer("look").await.unwrap_or_else(|error| panic!("{error}"));
        let calls: Vec<_> = looked
            .calls
            .iter()
            .map(|call| json!({ "name": call.name, "arguments": call.arguments }))
            .collect();
        assert_eq!(calls, [call("上海"), call("Oslo")], "{name}");
        let told = answer("tell").await.unwrap();
        assert_eq!((told.text.as_str(), told.finish), (text, Finish::Complete), "{name}");
        // Ollama's field is `thinking`, which aimock does not send.
        if !name.starts_with("ollama") {
            assert_eq!([looked.reasoning, told.reasoning], [reasoning; 2], "{name}");
        }
        assert!(
            matches!(answer("fail").await, Err(ModelError::ModelKeyRefused { detail, .. }) if detail == "No entry"),
            "{name}"
        );
    }
}
