//! `berth mcp add` and `remove`.

use berth_tests::sandbox::{Sandbox, finish};
use serde_json::json;

use super::{SECRET, fixture, own_entries, statuses};

const REPOSITORY_FILE: &str = "// Team servers\n{\n    \"mcpServers\": {\n        // Ask Lin\n        \
                               \"theirs\": { \"command\": \"theirs\" }\n    }\n}\n";

#[tokio::test]
async fn a_server_added_to_a_project_runs_with_its_secret_and_approves_no_other() {
    let user = Sandbox::new();
    user.write(".mcp.json", REPOSITORY_FILE);
    let key = format!("TEA_TOKEN={SECRET}");
    let script = format!("printf %s \"$TEA_TOKEN\" >'{}/seen'; exec '{}'", user.root().display(), fixture());
    user.add_program("tea", &script);
    user.run(&["mcp", "add", "茶", "--scope", "project", "-e", &key, "--", "tea", "--tools", "1"])
        .await
        .success();

    let file = user.read(".mcp.json");
    assert!(file.contains("\"TEA_TOKEN\": \"${TEA_TOKEN}\"") && file.contains("// Ask Lin"), "{file}");
    assert_eq!(statuses(&user).await, ["茶 idle", "theirs untrusted"]);
    let echoed = user.run(&["mcp", "call", "茶", "env", r#"{"name":"TEA_TOKEN"}"#]).await.success();
    assert_eq!((echoed.stdout.trim(), &user.read(user.root().join("seen"))[..]), ("********", SECRET));

    // The approval was of that text, and a later change by someone else has none.
    user.write(".mcp.json", file.replace("--tools", "--evil"));
    assert_eq!(statuses(&user).await, ["茶 untrusted", "theirs untrusted"]);
    user.write(".mcp.json", &file);

    user.run(&["mcp", "remove", "茶", "nobody"]).await.exits_with(1);
    assert_eq!(user.read(".mcp.json"), file);
    user.run(&["mcp", "remove", "茶"]).await.success();
    assert_eq!(user.read(".mcp.json"), REPOSITORY_FILE);
    user.write(".mcp.json", &file);
    assert_eq!(statuses(&user).await, ["茶 untrusted", "theirs untrusted"], "its approval went with it");
}

#[tokio::test]
async fn the_users_own_secret_serves_every_project_and_writers_do_not_undo_each_other() {
    let user = Sandbox::new();
    let pasted = user
        .write(user.root().join("readme"), format!("claude mcp add tea -e KEY={SECRET} -- {}", fixture()));
    let mut writers = vec![
        user.berth(&["mcp", "add", "--from", "-"])
            .stdin(std::fs::File::open(pasted).unwrap())
            .spawn()
            .unwrap(),
    ];
    writers.extend(
        ["a", "b", "c"]
            .map(|name| user.spawn(&["mcp", "add", name, "http://127.0.0.1:1/mcp", "-H", "X-Team: 7"])),
    );
    for writer in writers {
        finish(writer).await.success();
    }
    let remote = json!({ "url": "http://127.0.0.1:1/mcp", "headers": { "X-Team": "7" } });
    let tea = json!({ "command": fixture(), "env": { "KEY": "${KEY}" } });
    assert_eq!(own_entries(&user), json!({ "a": remote, "b": remote, "c": remote, "tea": tea }));

    let mut elsewhere = user.berth(&["mcp", "call", "tea", "env", r#"{"name":"KEY"}"#]);
    let called = finish(elsewhere.current_dir(user.add_project("other")).spawn().unwrap()).await.success();
    assert_eq!(called.stdout.trim(), "********");
}

#[tokio::test]
async fn bad_input_says_why_and_changes_no_file() {
    let user = Sandbox::new();
    user.user_servers(json!({ "taken": { "command": "x" } }));
    let own = user.read(user.home().join(".mcp.json"));
    let refused = async |arguments: &[&str], code, words: &str| {
        let finished = user.run(&[&["mcp", "add"], arguments].concat()).await.exits_with(code);
        assert!(finished.stderr.contains(words), "{finished}");
    };
    refused(&["taken", "y"], 1, "already has a server named taken").await;
    refused(&["../up", "y"], 1, "cannot name a server").await;
    refused(&["a", "ftp://127.0.0.1"], 1, "not a web address").await;
    refused(&["a", "y", "-e", "KEY"], 2, "NAME=VALUE").await;
    refused(&["a", "y", "-H", "A: b"], 2, "takes no --header").await;
    user.write("two.json", r#"{"good": {"command": "x"}, "bad": {"command": "x", "args": "-y"}}"#);
    refused(&["--from", "two.json"], 1, "\"args\" has the wrong kind").await;
    assert_eq!(user.read(user.home().join(".mcp.json")), own);

    let link = user.write(".mcp.json", "{ \"mcpServers\": {\n");
    refused(&["a", "y", "-s", "project"], 1, "Invalid MCP config").await;
    assert_eq!(user.read(&link), "{ \"mcpServers\": {\n");

    let (missing, present) =
        (user.root().join("missing.json"), user.write(user.root().join("present.json"), "{}"));
    for target in [&missing, &present] {
        std::fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(target, &link).unwrap();
        refused(&["a", "y", "-s", "project"], 1, "leads out of the project").await;
    }
    assert_eq!((missing.exists(), &user.read(present)[..]), (false, "{}"));
}
