//! Odd tools, names and filters.

use super::*;

fn listing(user: &User, name: &str, tools: Value) -> Vec<String> {
    let file = user.sandbox.write(format!("{name}.json"), tools.to_string());
    vec!["--tools-file".into(), file.display().to_string(), "--revision".into(), MODERN.into()]
}

fn entry(user: &User, name: &str, tools: &[&str]) -> Value {
    let tools = tools.iter().map(|tool| json!({ "name": tool })).collect();
    user.fixture(name, &[]).args(listing(user, name, tools)).entry()
}

#[tokio::test]
async fn an_odd_tool_costs_no_other() {
    let user = User::default();
    let header = json!({ "type": "object", "properties": { "a": { "type": "array", "x-mcp-header": "A" } } });
    let tools = json!([
        { "name": "good", "inputSchema": { "type": "object" }, "annotations": { "readOnlyHint": true } },
        { "name": "good", "description": "again" },
        { "name": "hinted", "annotations": { "readOnlyHint": "true" } },
        { "name": "bad_output", "outputSchema": "text", "description": 5, "icons": 1 },
        { "name": "either", "inputSchema": { "oneOf": [{ "required": ["a"] }, { "required": ["b"] }] } },
        { "name": "scalar", "inputSchema": { "type": "string" } },
        { "name": "header", "inputSchema": header },
        { "name": "widget", "_meta": { "ui": { "visibility": ["app"] } } },
        { "description": "no name" },
        null,
    ]);
    let service = user.listener("s", "http", &[]).args(listing(&user, "s", tools)).serve().await;
    let pool = user.connect(json!({ "url": service.url("/mcp") })).await;

    let offered: Vec<_> =
        server(&pool, "s").tools.iter().map(|tool| (tool.name.clone(), tool.read_only)).collect();
    let expected = [("bad_output", false), ("either", false), ("good", true), ("hinted", false)];
    assert_eq!(offered, expected.map(|(name, read_only)| (name.to_owned(), read_only)));
    let hidden: Vec<_> =
        pool.tool_views("s").into_iter().filter_map(|tool| Some(tool.hidden?.code)).collect();
    assert_eq!(hidden, ["tool_headers_invalid", "tool_schema_unusable", "tool_not_for_models"]);
    assert_eq!(server(&pool, "s").warnings.len(), 6);
    assert_eq!(call(&pool, "s", "hinted", json!({ "text": "ran" })).await.unwrap(), "ran");
    assert!(call(&pool, "s", "scalar", json!({})).await.is_err());
    assert_eq!(user.received("s", "tools/call"), 1);
}

#[tokio::test]
async fn every_exposed_name_is_legal_and_routes_to_its_own_server_and_tool() {
    let user = User::default();
    let long = "x".repeat(65);
    let offers: [(&str, &[&str]); 5] = [
        ("db", &["execute_sql", "prod_execute_sql", "gmail.send", "gmail_send", "查询", "酒店", &long]),
        ("db_prod", &["execute_sql"]),
        ("1st", &["execute_sql"]),
        ("read", &["file", "result"]),
        ("call", &["tool"]),
    ];
    let servers: Value = offers.iter().map(|(id, tools)| (*id, entry(&user, id, tools))).collect();
    let pool = user.open(PoolMode::OnDemand, &servers);
    pool.ready("db").await.unwrap();
    let alone = names(&pool);
    for (id, _) in offers {
        pool.ready(id).await.unwrap();
    }
    assert!(alone.iter().all(|name| pool.catalog().get(name).unwrap().server == "db"));

    let legal = regex::Regex::new("^[A-Za-z][A-Za-z0-9_-]{2,63}$").unwrap();
    assert_eq!(names(&pool).len(), 12);
    for name in names(&pool) {
        assert!(
            legal.is_match(&name) && !["read_file", "read_result", "call_tool"].contains(&name.as_str()),
            "{name}"
        );
        let tool = pool.catalog().get(&name).unwrap().clone();
        call(&pool, &tool.server, &tool.name, json!({ "text": name })).await.unwrap();
        let sent = format!(r#""name":"{}","arguments":{{"text":"{name}"}}"#, tool.name);
        assert_eq!(user.received(&tool.server, &sent), 1);
    }
}

#[tokio::test]
async fn a_filtered_tool_is_shown_but_cannot_be_called() {
    let user = User::default();
    let pool = user.connect(with(user.stdio("s", &[]), "allowedTools", json!(["s_e*", "nothing"]))).await;
    assert_eq!(names(&pool), ["s_echo", "s_env"]);
    assert_eq!(pool.tool_views("s").iter().filter(|tool| tool.hidden.is_some()).count(), 10);
    assert!(server(&pool, "s").warnings[0].message.contains("nothing"));
    assert!(matches!(call(&pool, "s", "count", json!({})).await, Err(CallError::Failed(_))));
    assert_eq!(user.received("s", "tools/call"), 0);
}

#[tokio::test]
async fn a_long_list_is_read_to_its_end() {
    let user = User::default();
    let pool = user.connect(user.stdio("s", &["--tools", "700", "--page-size", "10"])).await;
    assert_eq!((names(&pool).len(), user.received("s", "tools/list")), (700, 70));
}
