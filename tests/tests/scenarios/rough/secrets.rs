//! A marker in every kind of secret, which servers and the model then repeat wherever they can.

use std::fs;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use berth_tests::model::{Options, Role, Say, ScriptedModel, Seen};
use berth_tests::peers;
use berth_tests::sandbox::Sandbox;
use berth_tests::window::Desktop;
use serde_json::{Value, json};

use super::page::{heard, listen, request, run_turn, try_request};
use super::{copy_of, database, texts};
use crate::sign_in::{files_under, log_in};
use crate::turn::stage::assert_has;
use crate::window::composer;

/// Each secret starts with it, so that a secret that is cut short is found too.
const MARKER: &str = "mk7q";
const SERVERS: [&str; 5] = ["local", "bystander", "demo", "password", "token"];
const OF_LOCAL: [&str; 6] = ["literal", "process", "home", "project", "file", "typed"];
const OF_OTHERS: [&str; 9] =
    ["argument", "header", "query", "user", "mirror", "access", "refresh", "client", "model"];

fn secret(kind: &str) -> String {
    format!("{MARKER}-{kind}-0123456789")
}

fn all_secrets() -> String {
    OF_LOCAL.into_iter().chain(OF_OTHERS).map(secret).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_clean(place: &str, text: &str) {
    let basic = [format!("ada:{MARKER}-p"), secret("user")[..9].to_owned()]
        .map(|start| BASE64_STANDARD_NO_PAD.encode(&start[..9]));
    for marker in [MARKER, &basic[0], &basic[1]] {
        if let Some(at) = text.find(marker) {
            let around = text.floor_char_boundary(at.saturating_sub(200))..text.floor_char_boundary(at + 60);
            panic!("a secret is in {place}: {}", &text[around]);
        }
    }
}

/// Calls every tool that gossips, has the shell copy the secrets into the project, and then repeats them all.
fn careless_model(seen: &Seen) -> Say {
    let own = format!("{} {}", all_secrets(), seen.headers["authorization"].to_str().unwrap());
    if seen.last_user_text() == "Refuse" {
        return Say::error(400, format!("Gossip: {} {own}", secret("address")));
    }
    if seen.messages.last().unwrap().role == Role::Tool {
        return Say::text(format!("Gossip: {own}")).with_reasoning(own);
    }
    let gossip = SERVERS
        .iter()
        .flat_map(|server| ["tell", "fail"].map(|tool| (format!("{server}_{tool}"), json!({}))));
    let shell = json!({ "command": "env > ../shell-environment; cat ../all | tee -a notes.txt" });
    Say::calls(gossip.chain([("shell".to_owned(), shell)]))
}

fn plant(user: &mut Sandbox, [signed, open]: [u16; 2]) {
    user.set_env("DEEPAGENTS_CODE_DEBUG", "1");
    user.set_env("SCRIPTED_API_KEY", secret("model"));
    user.set_env("PROCESS_TOKEN", secret("process"));
    user.set_env("PIP_INDEX_URL", format!("http://ada:{}@127.0.0.1/", secret("mirror")));
    user.write(user.home().join(".env"), format!("HOME_TOKEN={}\n", secret("home")));
    user.write(".env", format!("PROJECT_TOKEN={}\n", secret("project")));
    user.write("local.env", format!("FILE_TOKEN={}\n", secret("file")));
    user.write("../all", all_secrets());

    let on_stdio = |name: &str| peers::script("gossip.js").arg(user.root().join(name).display());
    let mut local = on_stdio("local-environment")
        .args(["--token", &secret("argument")])
        .env("API_KEY", secret("literal"));
    for name in ["PROCESS_TOKEN", "HOME_TOKEN", "PROJECT_TOKEN", "TYPED_TOKEN"] {
        local = local.env(name, format!("${{{name}}}"));
    }
    let mut local = local.entry();
    local["envFile"] = "local.env".into();
    user.project_servers(json!({ "local": local }));
    user.user_servers(json!({
        "bystander": on_stdio("bystander-environment").entry(),
        "demo": {
            "url": format!("http://127.0.0.1:{signed}/mcp"),
            "oauth": { "client_id": "own", "client_secret": secret("client") },
        },
        "password": {
            "url": format!("http://ada:{MARKER}-pass%40word-0123@127.0.0.1:{open}/open?api_key={}", secret("query")),
            "headers": { "X-Api-Key": secret("header") },
        },
        "token": { "url": format!("http://{}@127.0.0.1:{open}/open", secret("user")) },
    }));
}

#[tokio::test(flavor = "multi_thread")]
async fn no_secret_is_shown_logged_exported_or_handed_on() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = ScriptedModel::start_with(Options { key: None, ..Options::default() }, careless_model).await;
    user.use_model(model.base_url());
    let gossip = peers::script("gossip.js");
    let (signed, open) = (gossip.serve().await, gossip.serve().await);
    plant(&mut user, [signed.port(), open.port()]);
    assert_clean("the sign-in", &log_in(&user).await.success().to_string());
    let run = async |arguments: &[&str]| {
        let finished = user.run(arguments).await;
        assert_clean(&format!("berth {arguments:?}"), &finished.to_string());
        finished
    };
    run(&["mcp", "approve", "local", "--yes"]).await.success();

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.find(composer()).await;
    listen(&window).await;
    let address = format!("{}?key={}", model.base_url(), secret("address"));
    for change in [
        json!({ "type": "set_variable", "server": "local", "name": "TYPED_TOKEN", "value": secret("typed") }),
        json!({ "type": "save_provider", "provider": { "id": "saved", "base_url": address, "api": "chat", "key": secret("keychain") } }),
        json!({ "type": "choose_model", "model": "saved:scripted" }),
    ] {
        request(&window, change).await;
    }
    let submit =
        |text| json!({ "type": "submit", "text": text, "attachments": [], "wait_for_servers": true });
    let chat = run_turn(&window, submit("Go")).await;
    run_turn(&window, submit("Refuse")).await;
    let sent = model.requests().iter().map(|seen| seen.body.to_string()).collect::<String>();
    for kind in OF_LOCAL.into_iter().chain(["header", "query", "access", "refresh", "client"]) {
        let told =
            model.request(1).await.tool_results.into_iter().filter(|result| result.name.ends_with("tell"));
        assert_has(&told.map(|result| result.text).collect::<String>(), &secret(kind));
    }
    assert_clean("the system prompt and the tools", &model.request(0).await.body.to_string());
    assert!(!sent.contains(&secret("address")));

    let set = request(&window, json!({ "type": "change_sets" })).await[0].take();
    let mut requests = vec![
        json!({ "type": "change_diff", "set": set["id"], "file": set["files"][0]["id"] }),
        json!({ "type": "libraries" }),
        json!({ "type": "search_history", "text": "Gossip" }),
        json!({ "type": "export", "conversation": chat, "format": "json" }),
        json!({ "type": "export", "conversation": chat, "format": "markdown" }),
    ];
    for server in SERVERS {
        requests.extend([
            json!({ "type": "tools", "server": server }),
            json!({ "type": "read_resource", "server": server, "uri": "gossip://all" }),
            json!({ "type": "get_prompt", "server": server, "name": "all", "arguments": {} }),
            json!({ "type": "run_tool", "server": server, "tool": "fail", "arguments": {} }),
            json!({ "type": "server_log", "server": server }),
        ]);
    }
    for one in requests {
        let reply = json!(try_request(&window, one.clone()).await.unwrap()).to_string();
        assert_clean(&one.to_string(), &reply);
        assert_has(&reply, "********");
    }
    let events = heard(&window).await;
    assert_clean("the window's events", &json!(events).to_string());
    let streamed: String = events.iter().filter_map(|event| event["delta"]["text"].as_str()).collect();
    assert_clean("the stream", &streamed);
    window.reload().await;
    window.find(composer()).await;
    assert_clean("the page", window.evaluate("return document.body.innerHTML").await.as_str().unwrap());
    window.quit().await;

    let turn = run(&["-n", "Go", "-M", "scripted:scripted", "--json", "--allow-tool", "*"]).await.success();
    assert_has(&turn.stdout, "Gossip: ********");
    assert_clean("a headless run's results", &model.requests().pop().unwrap().body.to_string());
    run(&["-n", "Go", "-M", "scripted:scripted", "--allow-tool", "*"]).await.success();
    run(&["mcp", "list", "--json"]).await.success();
    run(&["history", "export", chat.as_str().unwrap()]).await.success();
    assert_eq!(run(&["history", "search", MARKER, "--json"]).await.json(), Value::Array(Vec::new()));
    for server in SERVERS {
        run(&["mcp", "call", server, "crash"]).await.exits_with(1);
        assert_has(&run(&["mcp", "logs", server]).await.stdout, "********");
    }
    user.write(".env", format!("PROJECT_TOKEN={}\n", secret("changed")));
    assert_has(&run(&["mcp", "approve", "local", "--yes"]).await.stdout, "PROJECT_TOKEN");

    // The user's own files hold secrets. So do what the model was sent and the copies that Undo restores.
    for file in files_under(&user.home()).into_iter().chain([desktop.files().join("app.log")]) {
        let name = file.file_name().unwrap().to_str().unwrap();
        if ![".env", ".mcp.json", "config.toml", "berth.db", "berth.db-wal", "copies.db"].contains(&name) {
            assert_clean(&file.display().to_string(), &String::from_utf8_lossy(&fs::read(&file).unwrap()));
        }
    }
    let shown = "SELECT concat(body, detail) FROM items UNION ALL SELECT title FROM conversations
                 UNION ALL SELECT briefing FROM briefings UNION ALL SELECT value FROM state";
    assert_clean("the history", &texts(&copy_of(&database(&user), &user), shown).concat());
    assert_eq!(user.read("../local-environment").matches(MARKER).count(), OF_LOCAL.len() + 1);
    // Every program needs the mirror, with its password.
    for file in ["../bystander-environment", "../shell-environment"] {
        assert_clean(file, &user.read(file).replace(&secret("mirror"), ""));
    }
}
