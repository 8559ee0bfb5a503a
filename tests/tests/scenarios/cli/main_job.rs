use berth_tests::model::{Say, ScriptedModel};
use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, wait_until};
use serde_json::json;

#[tokio::test]
async fn approve_a_repos_servers_and_use_them() {
    let mut user = Sandbox::new();
    let everything = peers::everything("streamableHttp").serve().await;
    user.write("numbers.txt", "19 23");
    user.project_servers(json!({
        "files": peers::filesystem(&user.project()).entry(),
        "everything": { "url": everything.url("/mcp") },
    }));
    let project = user.project();
    let model = ScriptedModel::start(move |seen| match seen.last_result() {
        _ if !seen.tool_names.contains(&"files_write_file".into()) => Say::text("I have no servers."),
        None => Say::call("files_read_text_file", json!({ "path": project.join("numbers.txt") })),
        Some(read) if read.name == "files_read_text_file" => {
            let numbers: Vec<u32> =
                read.text.split_whitespace().map_while(|word| word.parse().ok()).collect();
            Say::call("everything_get-sum", json!({ "a": numbers[0], "b": numbers[1] })).with_text("Adding.")
        }
        Some(sum) if sum.name == "everything_get-sum" => {
            Say::call("files_write_file", json!({ "path": project.join("总和.txt"), "content": sum.text }))
        }
        Some(written) => Say::text(written.text.clone()),
    })
    .await;
    user.use_model(model.base_url());
    wait_until("the server to finish its greeting", || everything.output().contains("listening")).await;
    let silent = everything.output();

    let unapproved = user.run(&["-n", "Add them"]).await.success();
    assert_eq!(unapproved.stdout, "I have no servers.\n");
    assert!(unapproved.stderr.contains("✓ Loaded 0 MCP tools · 2 skipped"), "{unapproved}");
    assert_eq!(everything.output(), silent, "the server was contacted");

    let approval = user.run(&["mcp", "approve", "files", "everything", "--yes"]).await.success();
    assert!(
        approval.stdout.contains("mcp-server-filesystem")
            && approval.stdout.contains(&everything.url("/mcp"))
    );

    let refused = user.run(&["-n", "Add them"]).await.success();
    assert!(refused.stderr.contains("✓ Loaded 30 MCP tools\n"), "{refused}");
    assert!(refused.stdout.contains("--allow-tool files_write_file"), "{refused}");
    assert!(!user.project().join("总和.txt").exists());

    let allowed = user.run(&["-n", "Add them", "--allow-tool", "files_write_*"]).await.success();
    assert!(user.read("总和.txt").contains("42"));
    assert!(
        allowed.stdout.starts_with("Successfully wrote") && allowed.stderr.contains("Adding."),
        "{allowed}"
    );
    assert_eq!(model.rejections(), [""; 0]);
    user.wait_for_no_processes().await;
}
