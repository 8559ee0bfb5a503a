//! Servers that other people wrote.

use berth_tests::peers;

use super::*;

async fn check_everything(entry: Value) {
    let user = User::default();
    let pool = user.connect(entry).await;
    let found = server(&pool, "s");
    assert_eq!((found.error, found.revision.as_deref()), (None, Some("2025-11-25")));
    wait_until("all 13 tools", || names(&pool).len() == 13).await;
    assert!(call(&pool, "s", "get-sum", json!({ "a": 19, "b": 23 })).await.unwrap().contains("42"));

    let run = async |tool, arguments| pool.call("s", tool, arguments, CallOptions::default()).await.unwrap();
    assert!(
        run("get-tiny-image", json!({}))
            .await
            .content
            .iter()
            .any(|block| matches!(block, Content::Image { .. }))
    );
    assert!(
        run("get-resource-links", json!({}))
            .await
            .content
            .iter()
            .any(|block| matches!(block, Content::Link { .. }))
    );
    assert!(run("get-structured-content", json!({ "location": "Chicago" })).await.structured.is_some());

    let library = berth_tests::sandbox::wait_for("the library", async || pool.libraries().remove("s")).await;
    let uri = &library.resources[0].uri;
    assert_eq!(
        pool.read_resource("s", uri, CallOptions::default()).await.unwrap()["contents"][0]["uri"],
        *uri
    );
    let prompt = pool.prompt("s", &library.prompts[0].name, Default::default()).await.unwrap();
    assert_eq!(prompt.content, [Content::Text("This is a simple prompt without arguments.".into())]);
    pool.shutdown().await;
}

#[tokio::test]
async fn everything_over_stdio() {
    check_everything(peers::everything("stdio").entry()).await;
}

#[tokio::test]
async fn everything_over_streamable_http() {
    let service = peers::everything("streamableHttp").serve().await;
    check_everything(json!({ "url": service.url("/mcp") })).await;
}

#[tokio::test]
async fn everything_over_sse_even_when_declared_as_http() {
    let service = peers::everything("sse").serve().await;
    check_everything(json!({ "url": service.url("/sse") })).await;
    check_everything(json!({ "url": service.url("/sse"), "type": "http" })).await;
}

#[tokio::test]
async fn everything_goes_on_after_it_restarts() {
    let user = User::default();
    let service = peers::everything("streamableHttp").serve().await;
    let (port, pool) = (service.port(), user.connect(json!({ "url": service.url("/mcp") })).await);
    drop(service);
    let _service = peers::everything("streamableHttp").serve_on(port).await;
    assert_eq!(call(&pool, "s", "echo", json!({ "message": "back" })).await.unwrap(), "Echo: back");
}

#[tokio::test]
async fn git_speaks_the_stateless_revision() {
    let user = User::default();
    let project = user.sandbox.project();
    user.sandbox.write("笔记 new.txt", "");
    let pool = user.connect(peers::git(&project).entry()).await;
    let found = server(&pool, "s");
    assert_eq!((found.error, found.revision.as_deref(), found.tools.len()), (None, Some(MODERN), 12));
    assert!(
        call(&pool, "s", "git_status", json!({ "repo_path": project })).await.unwrap().contains("new.txt")
    );
}

#[tokio::test]
async fn fastmcp_speaks_the_stateless_revision_over_http() {
    let user = User::default();
    let service = peers::script("adder.py").serve().await;
    let pool = user.connect(json!({ "url": service.url("/mcp") })).await;
    let found = server(&pool, "s");
    assert_eq!((found.error, found.revision.as_deref()), (None, Some(MODERN)));
    let result = pool.call("s", "add", json!({ "a": 19, "b": 23 }), CallOptions::default()).await.unwrap();
    assert_eq!(result.structured, Some(json!({ "result": 42 })));
}
