//! Drop a repository, approve its servers, chat with their tools, and come back to it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::peers;
use berth_tests::sandbox::{Process, Sandbox, wait_until};
use berth_tests::window::{Desktop, button, role, text};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};

use super::{approval, said, send, trust_dialog, wait_for_answer};

/// server-filesystem has 14 and server-everything 16.
const LOADED: &str = "Loaded 30 MCP tools";

#[tokio::test(flavor = "multi_thread")]
async fn from_a_dropped_folder_to_a_written_file_and_back_after_a_restart() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let project = user.add_project("我的 shop");
    let (notes, report) =
        (user.write(project.join("notes.txt"), "Order 19 tins of 龙井"), project.join("report.md"));

    // Each server leaves a mark when it is reached: a line for a start, a count for a connection.
    let everything = peers::everything("streamableHttp").serve().await;
    let (port, connections) = count_connections_to(everything.port()).await;
    let starts_file = user.write(user.root().join("starts"), "");
    let starts = || std::fs::read_to_string(&starts_file).unwrap().lines().count();
    let launcher =
        user.add_program("start-files", &format!("echo >>'{}'; exec \"$@\"", starts_file.display()));
    let filesystem = peers::filesystem(&project).entry();
    let mut config = json!({ "mcpServers": {
        "files": { "command": launcher, "args": [filesystem["command"], filesystem["args"][0], project] },
        "everything": { "url": format!("http://127.0.0.1:{port}/mcp") },
    } });

    let pause = Pause::new();
    let model = ScriptedModel::start({
        let (pause, report) = (pause.clone(), report.clone());
        move |seen| match seen.last_result().map(|result| (result.name.as_str(), result.text.as_str())) {
            None if seen.last_user_text() == "And now?" => Say::text("Still here."),
            None => Say::call("files_read_text_file", json!({ "path": notes })),
            Some(("files_read_text_file", read)) => Say::call("everything_echo", json!({ "message": read })),
            Some(("everything_echo", echo)) => {
                Say::call("files_write_file", json!({ "path": report, "content": echo }))
                    .with_text("Halfway through this sentence the page reloads.")
                    .paused(&pause)
            }
            Some((_, written)) => Say::text(format!("Finished. {written}")),
        }
    })
    .await;
    user.use_model(model.base_url());
    user.write(project.join(".mcp.json"), config.to_string());

    // Nothing runs before the click.
    let window = desktop.open(&user, &[]).await;
    window.find(text("Drop a folder here to begin")).await;
    desktop.drop_on_window(&project).await;
    let dialog = window.text_of(trust_dialog()).await;
    for shown in ["我的 shop wants to use 2 servers", "start-files", &format!("http://127.0.0.1:{port}/mcp")]
    {
        assert!(dialog.contains(shown), "the dialog lacks {shown}:\n{dialog}");
    }
    window.screenshot("trust").await;
    window.reload().await;
    window.find(trust_dialog()).await;
    assert_eq!((starts(), connections.load(Ordering::SeqCst)), (0, 0));

    window.click(button("Allow for this project")).await;
    window.find(button(LOADED)).await;
    assert_eq!(starts(), 1);
    assert_ne!(connections.load(Ordering::SeqCst), 0);

    send(&window, "/mcp").await;
    for (server, status, transport, tool) in [
        ("files", "Starts when needed", "stdio", "read_text_file"),
        ("everything", "Connected", "http", "get-sum"),
    ] {
        let row = button(&format!("{status} {server} {transport}"));
        window.click(row).await;
        window.find(text(tool).within(role("region", server))).await;
    }
    window.screenshot("servers").await;
    assert_eq!(model.requests().len(), 0, "/mcp is not for the model");

    // A reload in mid-stream, then one in mid-approval.
    window.click(button("New chat")).await;
    send(&window, "Report on 我的笔记").await;
    window.find(said("Halfway")).await;
    window.reload().await;
    assert_eq!(window.text_of(said("Halfway")).await.trim(), "Halfway");
    window.find(button("Stop")).await;
    pause.release();

    window.find(approval()).await;
    window.reload().await;
    let card = window.text_of(approval()).await;
    assert!(card.contains("report.md") && card.contains("Echo: Order 19 tins of 龙井"), "{card}");
    assert_eq!(
        window.text_of(said("Halfway")).await.trim(),
        "Halfway through this sentence the page reloads."
    );
    window.screenshot("approval").await;
    assert!(!report.exists());
    window.click(button("Allow").within(approval())).await;
    wait_for_answer(&window, "Finished. Successfully wrote").await;
    assert_eq!(user.read(&report), "Echo: Order 19 tins of 龙井");
    assert_eq!((model.requests().len(), starts()), (4, 2), "one start to list, and one for both calls");

    // Nothing outlives the app.
    let running: Vec<_> = user.processes().iter().flat_map(|process| Process::tree(process.id)).collect();
    assert!(running.iter().any(|process| process.command.contains("mcp-server-filesystem")), "{running:#?}");
    window.quit().await;
    user.wait_for_no_processes().await;
    wait_until("the app's helpers to end", || !Process::all().iter().any(|live| running.contains(live)))
        .await;

    // The approval and the conversation are still there.
    let window = desktop.open(&user, &[]).await;
    window.find(button(LOADED)).await;
    assert!(window.find_all(trust_dialog()).await.is_empty());
    window.click(button("Report on 我的笔记").within(role("region", "Conversations"))).await;
    window.find(said("Finished. Successfully wrote")).await;
    send(&window, "And now?").await;
    wait_for_answer(&window, "Still here.").await;
    assert_eq!(model.request(4).await.tool_results.len(), 3, "the model sees the earlier turn");

    // An edited entry is asked about again, and it alone.
    config["mcpServers"]["files"]["args"].as_array_mut().unwrap().push(json!(user.user_home()));
    user.write(project.join(".mcp.json"), config.to_string());
    let dialog = window.text_of(trust_dialog()).await;
    assert!(
        dialog.contains("wants to use 1 server") && dialog.contains("changed since you approved it"),
        "{dialog}"
    );
    let servers = || user.processes().into_iter().filter(|one| one.command.contains("mcp-server-filesystem"));
    wait_until("the old server to stop", || servers().count() == 0).await;
    let starts_before = starts();
    window.screenshot("trust-changed").await;
    window.click(button("Not now")).await;
    window.find(button("Loaded 16 MCP tools")).await;
    window.quit().await;
    user.wait_for_no_processes().await;
    assert_eq!(starts(), starts_before);
    assert_eq!(model.rejections(), [""; 0]);
}

/// Passes connections on to a port, and gives its own port and their number.
async fn count_connections_to(port: u16) -> (u16, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (own_port, count) = (listener.local_addr().unwrap().port(), Arc::new(AtomicUsize::new(0)));
    let counter = count.clone();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            counter.fetch_add(1, Ordering::SeqCst);
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(
                    &mut client,
                    &mut TcpStream::connect(("127.0.0.1", port)).await?,
                )
                .await
            });
        }
    });
    (own_port, count)
}
