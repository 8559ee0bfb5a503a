//! Servers inside the sandbox. Each limit is shown against the same server without it.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use berth_tests::peers;
use berth_tests::sandbox::{Finished, Sandbox, built, finish};
use berth_tests::window::Desktop;
use serde_json::{Value, json};

use crate::pins::read;
use crate::pins::registry::Registry;

async fn call(user: &Sandbox, server: &str, tool: &str, path: &Path) -> Finished {
    let arguments = json!({ "path": path, "content": "written" }).to_string();
    user.run(&["mcp", "call", server, tool, &arguments]).await
}

#[tokio::test]
async fn the_filesystem_server_given_the_root_reaches_only_the_project() {
    let user = Sandbox::new();
    let (home, project) = (user.user_home(), user.project());
    let key = user.write(home.join(".ssh/id_test"), "a private key");
    let own = user.write(user.home().join(".env"), "# a private key");
    let shared = user.write(home.join("shared/list.txt"), "a list");
    std::os::unix::fs::symlink(&key, project.join("link")).unwrap();
    let (open, mut boxed) =
        (peers::filesystem(Path::new("/")).entry(), peers::filesystem(Path::new("/")).entry());
    boxed["sandbox"] = json!({ "read": [peers::node_modules(), "~/shared"] });
    user.project_servers(json!({ "open": open, "boxed": boxed }));
    let card = user.run(&["mcp", "approve", "open", "boxed", "--yes"]).await.success();
    assert!(card.stdout.contains(&format!("also reads {}", home.join("shared").display())), "{card}");

    call(&user, "boxed", "write_file", &project.join("new.txt")).await.success();
    assert_eq!(user.read("new.txt"), "written");
    assert_eq!(call(&user, "boxed", "read_text_file", &shared).await.success().stdout, "a list\n");

    let paths = json!({ "paths": [key, own, project.join("link")] }).to_string();
    for (server, seen) in [("open", 3), ("boxed", 0)] {
        let output = user.run(&["mcp", "call", server, "read_multiple_files", &paths]).await.success();
        assert_eq!(output.stdout.matches("a private key").count(), seen, "{output}");
    }

    for path in [home.join("new.txt"), shared, own, project.join(".git/config"), project.join(".mcp.json")] {
        let before = fs::read(&path).ok();
        call(&user, "boxed", "write_file", &path).await.exits_with(1);
        assert_eq!(fs::read(&path).ok(), before, "{}", path.display());
    }
    // This lies in the temporary folder, of which the sandbox has one of its own.
    let beside = user.root().join("beside.txt");
    call(&user, "boxed", "write_file", &beside).await;
    assert!(!beside.exists());
    call(&user, "open", "write_file", &beside).await.success();
    assert!(beside.exists());
    user.wait_for_no_processes().await;
}

#[tokio::test]
async fn the_keychain_is_out_of_reach_and_so_is_the_network_if_the_entry_says_so() {
    let mut user = Sandbox::new();
    let _desktop = Desktop::start(&mut user).await;
    let store = "printf kept | secret-tool store --label=test service sandbox-test";
    finish(user.command("sh").args(["-c", store]).spawn().unwrap()).await.success();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();

    // It notes what it can reach, and then becomes the filesystem server.
    let script = format!(
        "secret-tool lookup service sandbox-test >reached\n\
         (: </dev/tcp/127.0.0.1/{}) && printf ' connected' >>reached\n\
         exec \"$@\"\n",
        listener.local_addr().unwrap().port()
    );
    user.write("start.sh", script);
    let filesystem = peers::filesystem(Path::new("/")).entry();
    let entry = |sandbox: Value| {
        json!({
            "command": "bash",
            "args": ["start.sh", filesystem["command"], filesystem["args"][0], "/"],
            // Knowing the address does not help.
            "env": { "DBUS_SESSION_BUS_ADDRESS": "${DBUS_SESSION_BUS_ADDRESS}" },
            "sandbox": sandbox,
        })
    };
    let programs = json!([peers::node_modules(), peers::node().ancestors().nth(2)]);
    user.project_servers(json!({
        "open": entry(json!(false)),
        "boxed": entry(json!({ "read": programs })),
        "offline": entry(json!({ "read": programs, "network": false })),
    }));
    user.run(&["mcp", "approve", "open", "boxed", "offline", "--yes"]).await.success();
    for (server, reached) in [("open", "kept connected"), ("boxed", " connected"), ("offline", "")] {
        let output = call(&user, server, "read_text_file", &user.project().join("reached")).await.success();
        assert_eq!(output.stdout.trim_end(), reached, "{server}");
    }
}

#[tokio::test]
async fn npx_and_uvx_servers_start_in_it_with_and_without_the_network() {
    let user = Sandbox::new();
    let _registry = Registry::start(&user).await;
    let offline = json!({ "network": false });
    user.project_servers(json!({
        "node": { "command": "npx", "args": ["-y", "notes-server"], "sandbox": true },
        "node-offline": { "command": "npx", "args": ["-y", "notes-server"], "sandbox": offline },
        "python": { "command": "uvx", "args": ["notes-server"], "sandbox": true },
        "python-offline": { "command": "uvx", "args": ["notes-server"], "sandbox": offline },
    }));
    for server in ["node", "node-offline", "python", "python-offline"] {
        user.run(&["mcp", "approve", server, "--yes"]).await.success();
        assert_eq!(read(&user, server).await, "read ran in 1.0.0");
        let log = user.run(&["mcp", "logs", server]).await.success();
        assert!(log.stdout.contains(", in a sandbox"), "{log}");
    }
}

#[tokio::test]
async fn a_server_does_not_start_without_the_sandbox_that_was_asked_for() {
    let mut user = Sandbox::new();
    let starts = user.project().join("starts");
    user.project_servers(json!({ "kit": { "command": built("fixture-server"), "args": ["--starts", starts, "--tools", "1"] } }));
    user.run(&["mcp", "approve", "kit", "--sandbox", "--yes"]).await.success();

    user.set_env("PATH", user.bin());
    let missing = user.run(&["mcp", "call", "kit", "tool_0"]).await.exits_with(1);
    assert!(missing.stderr.contains("Install bubblewrap"), "{missing}");
    user.add_program("bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    let refused = user.run(&["mcp", "call", "kit", "tool_0"]).await.exits_with(1);
    assert!(
        refused.stderr.contains("sandbox could not be set up") && refused.stderr.contains("uid map"),
        "{refused}"
    );
    assert!(!starts.exists());

    user.run(&["mcp", "approve", "kit", "--sandbox=false", "--yes"]).await.success();
    user.run(&["mcp", "call", "kit", "tool_0"]).await.success();
    assert!(starts.exists());
}
