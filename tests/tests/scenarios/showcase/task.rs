//! The task, from the question to the tabs and the file.

use berth_protocol::ExportFormat;
use berth_tests::sandbox::{finish, wait_until};
use berth_tests::window::{Desktop, button, label, role, text};

use super::*;
use crate::turn::stage::export;
use crate::window::{approval, send, trust_dialog, wait_for_answer};

async fn assert_done(trip: &Trip, user: &Sandbox) {
    assert_eq!(user.read("hotels.md"), "- Station Hotel\n- 西湖饭店\n- O'Neill's \"Corner\" Inn\n");
    // Chromium's list gives titles as HTML.
    let tabs = json!([
        ["/photos/1", "西湖饭店"],
        ["/photos/3", "O&#39;Neill&#39;s &quot;Corner&quot; Inn"],
        ["/photos/4", "Station Hotel"],
    ]);
    assert_eq!(trip.tabs().await, tabs);
}

#[tokio::test(flavor = "multi_thread")]
async fn headless_and_the_key_is_in_nothing_that_is_printed_or_exported() {
    let (mut user, done) = (Sandbox::new(), Pause::new());
    let trip = Trip::set_up(&mut user, "", diligent_model(&done).await).await;
    let approved = user.run(&["mcp", "approve", "maps", "browser", "files", "--yes"]).await.success();

    let allowed = ["--allow-tool", "browser_*", "--allow-tool", "files_write_file"];
    let turn = user.spawn(&[&["-n", TASK, "--json", "--mcp-wait", "80"], &allowed[..]].concat());
    let turn = tokio::spawn(finish(turn));
    wait_until("the last step", || trip.model.requests().len() == 11 || turn.is_finished()).await;
    assert!(!turn.is_finished(), "{}", turn.await.unwrap());
    assert_done(&trip, &user).await;
    done.release();
    let turn = turn.await.unwrap().success();
    user.wait_for_no_processes().await;

    let conversation =
        turn.stdout.lines().find_map(|line| parsed(line)["conversation"].as_str().map(str::to_owned));
    let conversation = conversation.unwrap();
    // The export is made in this process, which can have only one debug log.
    user.remove_env("DEEPAGENTS_CODE_DEBUG");
    let exports = [
        export(&user, &conversation, ExportFormat::Json).await,
        export(&user, &conversation, ExportFormat::Markdown).await,
    ];
    assert!(exports.iter().chain([&turn.stdout]).all(|trace| trace.contains("Station Hotel")));

    user.set_env("DEEPAGENTS_CODE_DEBUG", "1");
    let failed = user.run(&["mcp", "call", "maps", "locate", r#"{"place":"Atlantis"}"#]).await.exits_with(1);
    let log = user.run(&["mcp", "logs", "maps"]).await.success();
    assert!([&failed, &log].iter().all(|run| run.to_string().contains("No such place")), "{failed}\n{log}");
    let list = user.run(&["mcp", "list", "--json", "--offline"]).await.success();
    for shown in [approved, turn, failed, log, list].map(|run| run.to_string()).iter().chain(&exports) {
        assert!(!shown.contains(MAPS_KEY), "{shown}");
    }
    trip.assert_key_went_only_to_the_map(&user);

    drop(trip);
    let unreachable = user.run(&["mcp", "call", "maps", "locate"]).await.exits_with(1);
    assert!(!unreachable.to_string().contains(MAPS_KEY), "{unreachable}");
}

#[tokio::test(flavor = "multi_thread")]
async fn in_the_window_with_rules_made_from_cards_and_a_trace() {
    let (mut user, done) = (Sandbox::new(), Pause::new());
    let desktop = Desktop::start(&mut user).await;
    let trip = Trip::set_up(&mut user, "", diligent_model(&done).await).await;
    done.release();

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    let assert_key_is_hidden = async || {
        let page = window.evaluate("return document.body.innerHTML").await;
        assert!(!page.as_str().unwrap().contains(MAPS_KEY));
    };
    assert!(window.text_of(trust_dialog()).await.contains("MAPS_KEY"));
    assert_key_is_hidden().await;
    window.click(button("Allow for this project")).await;
    window.find(button("Loaded")).await;
    window.wait_until_gone(button("starting")).await;

    // One rule for each of the browser's two tools spares four more questions.
    send(&window, TASK).await;
    window.find(text("/photos/4").within(approval())).await;
    window.click(button("Always allow")).await;
    assert!(
        window
            .find(label(&format!("only for URLs on 127.0.0.1:{}", trip.maps.port())))
            .await
            .is_selected()
            .await
            .unwrap()
    );
    window.screenshot("showcase-rule").await;
    window.click(button("Allow and save rule")).await;
    window.find(text("Station Hotel").within(approval())).await;
    window.click(button("Always allow")).await;
    window.click(button("Allow and save rule")).await;
    window.find(text("hotels.md").within(approval())).await;
    window.screenshot("showcase-approval").await;
    window.click(button("Allow").within(approval())).await;
    wait_for_answer(&window, "Done. Successfully wrote").await;
    assert_done(&trip, &user).await;

    let trace = || role("region", "Trace");
    window.click(button("Trace")).await;
    let timeline = window.text_of(trace()).await;
    let counts = ["scripted:scripted", "ran freely", "allowed by your rule", "allowed by you"];
    assert_eq!(counts.map(|words| timeline.matches(words).count()), [11, 5, 4, 7], "{timeline}");
    window.click(button("the station").within(trace())).await;
    window.find(text("120.2125").within(trace())).await;
    window.screenshot("showcase-trace").await;
    assert_key_is_hidden().await;

    window.click(button("Loaded")).await;
    window.click(button("Connected maps http")).await;
    for (tab, words) in [("Log", "hotels_near"), ("Definition", "/mcp?key=")] {
        window.click(role("tab", tab)).await;
        window.find(text(words).within(role("tabpanel", tab))).await;
        assert_key_is_hidden().await;
    }
    window.quit().await;
    user.wait_for_no_processes().await;
    trip.assert_key_went_only_to_the_map(&user);
}
