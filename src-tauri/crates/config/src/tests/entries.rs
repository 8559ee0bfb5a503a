//! The fields of one entry.

use std::time::Duration;

use super::*;

const URL: &str = "https://x.example/mcp";

#[test]
fn a_bad_entry_is_rejected_alone_at_its_line() {
    let world = World::new();
    // Each field is on a line of its own, the first on line 4.
    for (entry, code, line) in [
        (json!({ "command": "x", "url": URL }), "entry_both_targets", 5),
        (json!({ "args": [] }), "entry_no_target", 3),
        (json!("npx x"), "entry_no_target", 3),
        (json!({ "url": URL, "type": "ws" }), "entry_unknown_type", 5),
        (json!({ "url": URL, "type": "stdio" }), "entry_type_mismatch", 5),
        (json!({ "url": URL, "headers": { "X": 1 } }), "entry_wrong_value", 5),
        (json!({ "url": URL, "headers": { "X": "a\r\nY: b" } }), "entry_bad_header", 5),
        (json!({ "url": URL, "headers": { "X": "Bearer\u{A0}x" } }), "entry_bad_header", 5),
        (json!({ "url": "file:///x" }), "entry_bad_url", 4),
        (json!({ "url": URL, "oauth": { "callbackPort": 70000 } }), "entry_wrong_value", 5),
        (json!({ "command": "x", "args": "-y x" }), "entry_wrong_value", 5),
        (json!({ "command": "x", "disabled": "true" }), "entry_wrong_value", 5),
        (json!({ "command": "x", "tool_timeout_sec": 0 }), "entry_wrong_value", 5),
        (json!({ "command": "x", "auth": "oauth" }), "entry_auth_on_stdio", 5),
        (
            json!({ "url": URL, "auth": "oauth", "headers": { "authorization": "x" } }),
            "entry_auth_with_header",
            5,
        ),
        (json!({ "command": "x", "disabledTools": ["a"], "allowedTools": ["b"] }), "entry_both_filters", 5),
        (json!({ "command": "x", "allowedTools": [] }), "entry_empty_filter", 5),
    ] {
        world.user_servers(json!({ "bad": entry, "good": { "command": "x" } }));
        let problem = world.problem("bad");
        assert_eq!(
            (&problem.code[..], world.status("bad"), world.status("good")),
            (code, ServerStatus::Error, ServerStatus::Ok)
        );
        let start = format!("Invalid MCP config at {}:{line}: ", world.home.mcp_json().display());
        assert!(problem.message.starts_with(&start), "{}", problem.message);
    }
}

#[test]
fn transports_and_address_keys() {
    use Transport::{Http, Sse, Stdio};
    let world = World::new();
    for (entry, transport) in [
        (json!({ "command": "x", "url": null, "env": null, "cwd": "" }), Stdio),
        (json!({ "url": URL, "command": "", "args": [] }), Http),
        (json!({ "serverUrl": URL }), Http),
        (json!({ "baseUrl": URL, "type": "streamableHttp" }), Http),
        (json!({ "httpUrl": "https://x.example/sse" }), Http),
        (json!({ "url": "https://x.example/sse", "transport": "Streamable-HTTP" }), Http),
        (json!({ "url": "https://x.example/v1/sse/?a=b" }), Sse),
        (json!({ "url": "https://sse/assess?to=/sse" }), Http),
        (json!({ "url": "${NOPE:-https://x.example/sse}" }), Sse),
        (json!({ "url": URL, "type": "SSE" }), Sse),
    ] {
        world.user_servers(json!({ "s": entry }));
        let info = world.server("s").info;
        assert_eq!(
            (world.status("s"), info.transport, info.warnings),
            (ServerStatus::Ok, Some(transport), vec![]),
            "{entry}"
        );
    }
}

#[test]
fn servers_that_are_off_do_not_start() {
    let world = World::new();
    world.write(".deepagents/config.toml", "[mcp]\ndisabled_servers = ['c']");
    world.user_servers(json!({
        "a": { "command": "x", "disabled": true }, "b": { "command": "x", "enabled": false }, "c": { "command": "x" },
    }));
    assert_eq!(["a", "b", "c"].map(|name| world.status(name)), [ServerStatus::Disabled; 3]);
}

#[test]
fn working_folders() {
    let mut world = World::new();
    world.flags.trust_project_mcp = true;
    world.write("shop/sub/file", "");
    world.user_servers(
        json!({ "neutral": { "command": "~/bin/x" }, "tilde": { "command": "x", "cwd": "~/shop" } }),
    );
    world.project_servers(
        json!({ "sub": { "command": "x", "cwd": "sub" }, "gone": { "command": "x", "cwd": "gone" } }),
    );
    let neutral = world.stdio("neutral");
    assert_eq!(
        (fs::read_dir(&neutral.cwd).unwrap().count(), Path::new(&neutral.command)),
        (0, &*world.top.join("bin/x"))
    );
    assert_eq!(
        (world.stdio("tilde").cwd, world.stdio("sub").cwd),
        (world.top.join("shop"), world.top.join("shop/sub"))
    );
    assert_eq!(world.problem("gone").code, "entry_folder_missing");
}

#[test]
fn scalars_keep_their_spelling_and_unused_keys_are_noticed() {
    let world = World::new();
    let entry = r#"{"command": "x", "args": [1.10, true, "${config:x}"], "env": {"A": 8080, "B": null}, "cdw": ".", "trust": true}"#;
    world.write(".deepagents/.mcp.json", format!(r#"{{"s": {{"command": "first"}}, "s": {entry}}}"#));
    let stdio = world.stdio("s");
    assert_eq!(stdio.args, ["1.10", "true", "${config:x}"]);
    assert_eq!((stdio.environment.get("A"), stdio.environment.get("B")), (Some("8080"), None));
    assert_eq!(
        codes(&world.server("s").info.warnings),
        ["entry_unused_key", "entry_grant_ignored", "entry_unknown_placeholder"]
    );
    assert_eq!(world.problem_codes(), ["mcp_duplicate_key"]);
}

#[cfg(unix)]
#[test]
fn a_windows_wrapper_is_dropped() {
    let world = World::new();
    for args in [json!(["/c", "npx", "-y", "a b"]), json!(["/d", "/C", "npx -y \"a b\""])] {
        world.user_servers(json!({ "s": { "command": "cmd.exe", "args": args } }));
        assert_eq!(
            (world.stdio("s").command, world.stdio("s").args),
            ("npx".into(), vec!["-y".into(), "a b".into()])
        );
    }
}

#[test]
fn timeouts_and_sign_in_settings() {
    let world = World::new();
    let oauth = json!({ "clientId": "${NOPE:-me}", "scopes": "read write", "callbackPort": 3118 });
    world.user_servers(json!({ "a": { "url": URL, "auth": "oauth", "oauth": oauth }, "b": { "url": URL, "tool_timeout_sec": 0.5 } }));
    world.write(".deepagents/config.toml", "[mcp]\ntool_timeout = 'soon'");
    assert_eq!(world.launch("a").tool_timeout(), Duration::from_secs(120));
    assert_eq!(world.problem_codes(), ["toml_timeout_ignored"]);
    world.write(".deepagents/config.toml", "[mcp]\ntool_timeout = 7");
    assert_eq!(["a", "b"].map(|name| world.launch(name).tool_timeout().as_millis()), [7000, 500]);
    let RemoteTarget { wants_oauth, oauth, .. } = world.remote("a");
    assert_eq!(
        (wants_oauth, oauth.client_id.unwrap(), oauth.scopes.len(), oauth.callback_port),
        (true, "me".into(), 2, Some(3118))
    );
}

#[test]
fn names_become_ids_and_policies_take_either() {
    let world = World::new();
    world.user_servers(json!({ "google calendar": { "url": URL }, "microsoft/playwright-mcp": { "url": URL }, "高德地图": { "url": URL } }));
    let ids: Vec<_> = world.load().servers.into_iter().map(|server| server.info.id).collect();
    let stems: Vec<_> = ids.iter().map(|id| &id[..id.len() - 9]).collect();
    assert_eq!(stems, ["google-calendar", "microsoft-playwright-mcp", "server"]);
    world.write(".deepagents/config.toml", format!("[mcp]\ndisabled_servers = ['高德地图', '{}']", ids[0]));
    assert_eq!(world.load().launches().iter().map(Launch::id).collect::<Vec<_>>(), [&ids[1]]);
    for name in ["", "..", "a/../b", "/a", "a\\b", "a\nb", "a\u{202E}b", "a;b", "$(a)", "a|b"] {
        assert_eq!(crate::name::server_id(name), None, "{name}");
    }
}

#[test]
fn only_what_changed_makes_a_launch_differ() {
    let mut world = World::new();
    world.flags.trust_project_mcp = true;
    world.project_servers(json!({ "s": { "command": "node", "args": ["s.js", "data.db", "${MODE:-a}"] } }));
    world.write("shop/s.js", "1");
    let first = world.launch("s");
    world.write("shop/data.db", "rows");
    world.project_servers(json!({ "new": { "url": URL }, "s": { "args": ["s.js", "data.db", "${MODE:-a}"], "command": "node" } }));
    assert_eq!((world.launch("s").key(), &world.launch("s")), (first.key(), &first));
    world.write("shop/s.js", "22");
    assert!(world.launch("s") == first && world.launch("s").key() != first.key());
    world.environment.set("MODE", "b");
    assert_ne!(world.launch("s"), first);
}

#[test]
fn literal_secrets_are_masked_in_what_is_listed() {
    let world = World::new();
    world.user_servers(json!({
        "remote": {
            "url": "https://me:SECRET1@x.example/mcp?page=2&apiKey=SECRET2-long-enough",
            "headers": { "Authorization": "Bearer SECRET3-long-enough", "X-Api-Key": "${KEY:-SECRET4}", "Accept": "text/plain" },
        },
        "local": {
            "command": "x",
            "args": ["--api-key", "SECRET5", "--token=SECRET6", "--header", "Authorization: Bearer SECRET7", "--max-tokens", "99"],
            "env": { "DB": "Host=h;Password=SECRET8", "GITHUB_PAT": "SECRET9", "KEY_FILE": "id.pem", "TOKEN": "${TOKEN}" },
        },
    }));
    let loaded = world.load();
    let listed = format!("{loaded:?}");
    assert!(!listed.contains("SECRET"), "{listed}");
    for kept in ["x.example/mcp?page=2", "text/plain", "--max-tokens 99", "Host=h", "id.pem", "${TOKEN}"] {
        assert!(listed.contains(kept), "{kept} in {listed}");
    }
    assert_eq!(
        world.launch("remote").secrets().find("SECRET1 SECRET2-long-enough SECRET3-long-enough"),
        ["Authorization", "apiKey"]
    );
}
