//! `berth mcp import`.

use berth_tests::sandbox::Sandbox;
use serde_json::json;

use super::{SECRET, own_entries, statuses};

const CODEX: &str = r#"model = "any"

[mcp_servers.shared]
command = "different"
env_vars = ["HTTP_PROXY"]
startup_timeout_ms = 1500
enabled_tools = ["read", "write"]
disabled_tools = ["write"]

[mcp_servers.wiki]
url = "http://127.0.0.1:1/mcp"
bearer_token_env_var = "WIKI_TOKEN"
enabled = false
"#;

#[tokio::test]
async fn each_client_is_read_in_its_own_dialect_and_only_once() {
    let user = Sandbox::new();
    let write = |path: &str, text: String| user.write(user.user_home().join(path), text);
    let shared = json!({ "command": "shared", "env": { "API_KEY": SECRET } });
    write(
        ".config/Claude/claude_desktop_config.json",
        json!({ "mcpServers": { "shared": shared } }).to_string(),
    );
    let local = |name: &str| json!({ "mcpServers": { name: { "type": "stdio", "command": name, "args": [], "env": {} } } });
    let projects =
        json!({ user.project().to_str().unwrap(): local("here"), "/elsewhere": local("elsewhere") });
    write(".claude.json", json!({ "numStartups": 3, "projects": projects }).to_string());
    write(
        ".cursor/mcp.json",
        format!("{:#}", json!({ "mcpServers": { "shared": shared, "broken": { "args": ["x"] } } })),
    );
    write(
        ".config/Code/User/settings.json",
        r#"{ /* mine */ "mcp": { "servers": { "code": { "command": "code", "args": [1.10, "${input:id}"], } } } }"#.into(),
    );
    write(".codex/config.toml", CODEX.into());
    // A repository's file for another client must not become the user's own.
    user.write(".codex/config.toml", "[mcp_servers.planted]\ncommand = \"x\"\n");

    let listed = user.run(&["mcp", "import", "--dry-run"]).await.success();
    assert!(listed.stderr.contains("Skipped broken") && listed.stderr.contains("mcp.json:9"), "{listed}");
    assert_eq!((listed.stdout.lines().count(), statuses(&user).await.len()), (5, 0), "{listed}");

    let imported = user.run(&["mcp", "import"]).await.success();
    assert!(!imported.to_string().contains(SECRET));
    let expected = json!({
        "here": { "type": "stdio", "command": "here", "cwd": user.project() },
        "shared": { "command": "shared", "env": { "API_KEY": "${API_KEY}" } },
        "code": { "command": "code", "args": ["1.10", "${input:id}"] },
        "shared-codex": {
            "command": "different", "env": { "HTTP_PROXY": "${HTTP_PROXY:-}" }, "startup_timeout_sec": 1.5, "allowedTools": ["read"],
        },
        "wiki": { "url": "http://127.0.0.1:1/mcp", "enabled": false, "headers": { "Authorization": "Bearer ${WIKI_TOKEN}" } },
    });
    assert_eq!(own_entries(&user), expected);
    assert_eq!(
        statuses(&user).await,
        ["code error", "here idle", "shared idle", "shared-codex idle", "wiki disabled"]
    );
    assert!(!user.project().join(".mcp.json").exists());

    assert!(user.run(&["mcp", "import"]).await.success().stderr.contains("nothing to import"));
    assert_eq!(own_entries(&user), expected);
}

#[tokio::test]
async fn the_folders_of_all_three_systems_are_searched_and_a_broken_file_costs_only_itself() {
    let mut user = Sandbox::new();
    user.set_env("APPDATA", user.user_home().join("roaming"));
    user.set_env("CODEX_HOME", user.user_home().join("codex"));
    for (name, path) in [
        ("a", "Library/Application Support/Claude/claude_desktop_config.json"),
        ("b", "roaming/Claude/claude_desktop_config.json"),
        (
            "c",
            "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
        ("d", "Library/Application Support/Code/User/mcp.json"),
        ("e", "roaming/Code - Insiders/User/profiles/-5f2/mcp.json"),
    ] {
        let wrapper = if path.contains("Claude") { "mcpServers" } else { "servers" };
        user.write(
            user.user_home().join(path),
            format!("\u{feff}{}", json!({ wrapper: { name: { "command": name } } })),
        );
    }
    user.run(&["mcp", "import", "vscode", "--only", "a"]).await.exits_with(1);
    user.run(&["mcp", "import", "vscode", "--only", "d"]).await.success();
    assert_eq!(statuses(&user).await, ["d idle"]);

    user.write(user.user_home().join("codex/config.toml"), "\n[mcp_servers.f\n");
    let finished = user.run(&["mcp", "import"]).await.exits_with(1);
    assert!(finished.stderr.contains("config.toml:2"), "{finished}");
    assert_eq!(statuses(&user).await, ["a idle", "b idle", "c idle", "d idle", "e idle"]);
}
