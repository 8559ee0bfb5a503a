use berth_tests::model::Say;
use berth_tests::sandbox::Sandbox;
use serde_json::json;

use super::{fixture, listed, user_with};

#[tokio::test]
async fn each_broken_server_gives_one_message_and_the_rest_work() {
    let (user, model) =
        user_with([Say::call("good_echo", json!({ "text": "hello" })), Say::text("Done.")]).await;
    let file = user.user_servers(json!({
        "bad": { "command": "node", "url": "https://example.com/mcp" },
        "good": fixture(&[]),
        "missing": { "command": "no-such-program" },
        "quits": fixture(&["--stderr", "no database here", "--exit", "7"]),
        "unset": { "command": "node", "env": { "URL": "${DATABASE_URL}" } },
    }));
    let turn = user.run(&["-n", "Go"]).await.success();
    assert!(turn.stderr.contains("✓ Loaded 12 MCP tools · 4 failed"), "{turn}");
    assert_eq!(model.request(1).await.last_result().unwrap().text, "hello");

    let list = user.run(&["mcp", "list", "--json"]).await.success().json();
    let causes = [
        ("bad", format!("Invalid MCP config at {}:", file.display())),
        ("missing", user.bin().display().to_string()),
        ("quits", "no database here".into()),
        ("unset", "DATABASE_URL is not set".into()),
    ];
    for (name, cause) in causes {
        assert_eq!(listed(&list, name)["status"], "error");
        assert!(listed(&list, name)["error"].as_str().unwrap().contains(&cause), "{list:#}");
        assert_eq!(turn.stderr.matches(&cause).count(), 1, "{turn}");
    }
    let good = listed(&list, "good");
    assert_eq!(
        (&good["status"], &good["scope"], &good["transport"]),
        (&json!("ok"), &json!("user"), &json!("stdio"))
    );
    let echo = json!({ "name": "echo", "exposed_name": "good_echo", "read_only": true });
    assert!(good["tools"].as_array().unwrap().contains(&echo), "{good:#}");
}

#[tokio::test]
async fn the_flags_work_before_and_after_the_subcommand() {
    let user = Sandbox::new();
    user.user_servers(json!({ "docs": fixture(&["--tools", "1"]) }));
    user.write("extra.json", json!({ "mcpServers": { "docs": fixture(&["--tools", "2"]) } }).to_string());
    user.write("broken.json", "{\n  \"mcpServers\": [}");

    for line in ["--mcp-config extra.json mcp list --json", "mcp list --json --mcp-config extra.json"] {
        let list = user.run(&line.split(' ').collect::<Vec<_>>()).await.success().json();
        assert_eq!(listed(&list, "docs")["tools"].as_array().unwrap().len(), 2);
    }
    assert_eq!(user.run(&["--no-mcp", "mcp", "list", "--json"]).await.success().json()["servers"], json!([]));
    for (line, cause) in [
        ("--no-mcp mcp list --mcp-config extra.json", "cannot be used with"),
        ("mcp list --mcp-config absent.json", "absent.json"),
        ("-n Go --mcp-config broken.json", "broken.json:2"),
        ("-M deepseek:deepseek-flash", "--non-interactive"),
        ("mcp call docs tool_0 [1]", "JSON"),
        ("hello", "not a folder"),
    ] {
        let refused = user.run(&line.split(' ').collect::<Vec<_>>()).await.exits_with(2);
        assert!(refused.stderr.contains(cause), "{line}\n{refused}");
    }
}

#[tokio::test]
async fn a_call_by_hand_starts_one_server_and_obeys_its_filter() {
    let user = Sandbox::new();
    let starts = user.root().join("starts");
    let mut tools = fixture(&[]);
    tools["disabledTools"] = json!(["cr*"]);
    user.user_servers(
        json!({ "高德地图": tools, "other": fixture(&["--starts", starts.to_str().unwrap()]) }),
    );

    assert_eq!(
        user.run(&["mcp", "call", "高德地图", "echo", r#"{"text":"酒店"}"#]).await.success().stdout,
        "酒店\n"
    );
    let large = user.run(&["mcp", "call", "高德地图", "huge", r#"{"bytes":3000000}"#]).await.success();
    assert_eq!(large.stdout.len(), 3_000_001);
    assert_eq!(
        user.run(&["mcp", "call", "高德地图", "fail", r#"{"text":"no"}"#]).await.exits_with(1).stdout,
        "no\n"
    );
    let filtered = user.run(&["mcp", "call", "高德地图", "crash"]).await.exits_with(1);
    assert!(!filtered.stderr.contains("crashed"), "{filtered}");
    assert!(user.run(&["mcp", "call", "othre", "echo"]).await.exits_with(1).stderr.contains("other"));
    user.run(&["mcp", "list", "--offline"]).await.success();
    assert!(!starts.exists());
}

#[tokio::test]
async fn search_and_logs() {
    let mut user = Sandbox::new();
    let secret = "amap-5e1f0c9a7b3d4e62";
    user.set_env("MAP_KEY", secret);
    let mut entry = fixture(&["--stderr", "starting with ${MAP_KEY}"]);
    entry["env"] = json!({ "API_KEY": "${MAP_KEY}" });
    user.user_servers(json!({ "kit": entry }));

    let hits =
        user.run(&["mcp", "search", "environment variable", "--limit", "1", "--json"]).await.success().json();
    assert_eq!(hits, json!([{ "server": "kit", "name": "env", "exposed_name": "kit_env" }]));
    let log = user.run(&["mcp", "logs", "kit"]).await.success();
    assert!(log.stdout.contains("starting with") && log.stdout.contains("tools/list"), "{log}");
    assert!(!log.stdout.contains(secret), "{log}");
}

#[tokio::test]
async fn the_three_kinds_of_file_read_alike_however_an_editor_saves_them() {
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(order).collect()
    };
    type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let ways: [Save; 6] = [
        &|text| format!("\u{FEFF}{text}").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.replace('\n', " \t\n\n").into(),
        &|text| text.trim_end().into(),
        &|text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        &|text| utf16(text, u16::to_be_bytes),
    ];
    for (number, save) in ways.iter().enumerate() {
        let (user, model) =
            user_with([Say::call("kit_env", json!({ "name": "CITY" })), Say::text("Done.")]).await;
        let mut entry = fixture(&[]);
        entry["env"] = json!({ "CITY": "${CITY}" });
        let files = [
            user.user_servers(json!({ "kit": entry })),
            user.write(user.home().join(".env"), "CITY=杭州\n"),
            user.home().join("config.toml"),
        ];
        for file in files {
            user.write(&file, save(&user.read(&file)));
        }
        let turn = user.run(&["-n", "Where?"]).await.success();
        assert_eq!(model.request(1).await.last_result().unwrap().text, "杭州", "way {number}: {turn}");
    }
}
