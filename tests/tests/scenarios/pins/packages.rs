//! The version of a package that the entry leaves open.

use berth_tests::sandbox::Sandbox;
use serde_json::json;

use super::read;
use super::registry::Registry;

#[tokio::test]
async fn a_package_keeps_the_version_of_its_approval_until_it_is_updated() {
    let user = Sandbox::new();
    let mut registry = Registry::start(&user).await;
    user.project_servers(json!({
        "node": { "command": "npx", "args": ["-y", "notes-server@latest"] },
        "python": { "command": "uvx", "args": ["notes-server@latest"] },
    }));
    let config = user.read(".mcp.json");
    user.run(&["mcp", "list"]).await.success();
    user.run(&["mcp", "approve", "node", "python"]).await.exits_with(1);
    user.run(&["mcp", "update", "node"]).await.exits_with(1);
    assert_eq!(registry.requests(), 0, "nothing is looked up before approval");

    // The first start comes only after the next version is out.
    let approval = user.run(&["mcp", "approve", "node", "python", "--yes"]).await.success();
    assert_eq!(approval.stderr.matches("keeps notes-server 1.0.0.").count(), 2, "{approval}");
    registry.publish("1.0.1").await;

    for server in ["node", "python"] {
        assert_eq!(read(&user, server).await, "read ran in 1.0.0");
        let update = user.run(&["mcp", "update", server, "--yes"]).await.success();
        assert!(update.stderr.contains("now runs version 1.0.1"), "{update}");
        // Only the npm package describes its tool by its version.
        assert_eq!(
            update.stdout.contains("+ description: Reads notes, as of 1.0.1."),
            server == "node",
            "{update}"
        );
        assert_eq!(read(&user, server).await, "read ran in 1.0.1");
    }
    let again = user.run(&["mcp", "approve", "node"]).await.success();
    assert!(again.stderr.contains("approved already"), "an update is one review\n{again}");
    assert_eq!(user.read(".mcp.json"), config);
}

#[tokio::test]
async fn a_package_whose_version_cannot_be_looked_up_does_not_start() {
    let user = Sandbox::new();
    let _registry = Registry::start(&user).await;
    user.project_servers(json!({ "lost": { "command": "uvx", "args": ["never-published"] } }));
    user.run(&["mcp", "approve", "lost", "--yes"]).await.success();
    let call = user.run(&["mcp", "call", "lost", "read"]).await.exits_with(1);
    assert!(call.stderr.contains("The version of never-published could not be looked up"), "{call}");
}
