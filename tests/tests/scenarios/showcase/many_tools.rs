//! Hundreds of real tool definitions. The data is not in the repository, so this runs only when asked:
//!
//! ```text
//! BERTH_TEST_TOOLS=tools.jsonl cargo test -p berth-tests --test scenarios -- --ignored --nocapture many_tools
//! ```
//!
//! Each line has `server`, `name`, `description` and `inputSchema`, as for the `search_recall` example.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

use berth_tests::sandbox::built;

use super::*;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs BERTH_TEST_TOOLS"]
async fn the_first_request_stays_small_and_every_tool_can_be_found_and_called() {
    let file = env::var("BERTH_TEST_TOOLS").expect("BERTH_TEST_TOOLS names a file of tools");
    let mut servers: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for tool in fs::read_to_string(file).unwrap().lines().map(parsed) {
        servers.entry(tool["server"].as_str().unwrap().to_owned()).or_default().push(tool);
    }
    let mut user = Sandbox::new();
    let mut entries = serde_json::Map::new();
    for (number, (name, tools)) in servers.iter().enumerate() {
        let list = user.write(format!("tools/{number}.json"), json!(tools).to_string());
        let arguments = json!(["--tools-file", list, "--record", user.write(format!("calls/{number}"), "")]);
        entries.insert(name.clone(), json!({ "command": built("fixture-server"), "args": arguments }));
    }
    user.user_servers(entries.into());
    let listed = user.run(&["mcp", "list", "--json"]).await.success().json();

    // The user names a server, and the model looks for each of its tools and calls it as its schema says.
    let model = ScriptedModel::start(move |seen| {
        let name = seen.last_user_text();
        let server = listed["servers"].as_array().unwrap().iter().find(|server| server["name"] == name);
        let tools = server.unwrap()["tools"].as_array().unwrap();
        match seen.last_result().map(|result| result.name.as_str()) {
            None => Say::calls(tools.iter().map(|tool| {
                ("search_tools", json!({ "query": format!("{name} {}", tool["name"].as_str().unwrap()) }))
            })),
            Some("search_tools") => Say::calls(tools.iter().zip(seen.new_results()).map(|(tool, found)| {
                let mut hits = found.text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
                let hit = hits.find(|hit| hit["name"] == tool["exposed_name"]).unwrap_or_default();
                (
                    "call_tool",
                    json!({ "name": hit["name"], "arguments": example(&hit["schema"], &hit["schema"]) }),
                )
            })),
            Some(_) => Say::text(
                seen.new_results().iter().map(|result| format!("{}\n", result.text)).collect::<String>(),
            ),
        }
    })
    .await;
    user.use_model(model.base_url());

    let mut failures = Vec::new();
    for (number, (name, tools)) in servers.iter().enumerate() {
        let turn = user.run(&["-n", name, "-q", "--allow-tool", "*"]).await;
        let received = user.read(format!("calls/{number}"));
        let called: BTreeSet<_> =
            received.lines().map(|line| parsed(line)["params"]["name"].to_string()).collect();
        let missed: Vec<_> =
            tools.iter().map(|tool| tool["name"].to_string()).filter(|name| !called.contains(name)).collect();
        if !missed.is_empty() {
            failures.push(format!("{name} missed {missed:?}\n{turn}"));
        }
    }
    let (count, bytes) = (servers.values().flatten().count(), model.request(0).await.body_bytes);
    println!("{count} tools on {} servers; the first request has {bytes} bytes", servers.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(bytes < 20_000);
}

/// A small value that fits a schema.
fn example(schema: &Value, root: &Value) -> Value {
    if let Some(target) = schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?)) {
        return example(target, root);
    }
    if let Some(given) = ["/const", "/enum/0"].iter().find_map(|place| schema.pointer(place)) {
        return given.clone();
    }
    if let Some(choice) = ["/anyOf/0", "/oneOf/0", "/allOf/0"].iter().find_map(|place| schema.pointer(place))
    {
        return example(choice, root);
    }
    if let Some(pattern) = schema["pattern"].as_str() {
        return pattern.trim_matches(['^', '$']).replace(r"\d+", "1").into();
    }
    let least = |key: &str| schema[key].as_u64().unwrap_or(1) as usize;
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.map(|name| (name, example(&schema["properties"][name], root))).collect()
        }
        Some("array") => vec![example(&schema["items"], root); least("minItems")].into(),
        Some("number" | "integer") => least("minimum").into(),
        Some("boolean") => true.into(),
        _ => "x".repeat(least("minLength")).into(),
    }
}
