//! The Servers page, in the real window.

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::peers::Peer;
use berth_tests::sandbox::{Sandbox, wait_for, wait_until};
use berth_tests::window::{Desktop, ENTER, Find, Window, button, label, role, text};
use serde_json::json;

use super::{SECRET, fixture, own_entries, statuses};
use crate::window::{send, trust_dialog, wait_for_answer};

fn dialog() -> Find {
    role("dialog", "")
}

async fn open_page(window: &Window<'_>) {
    window.click(button("Servers").within(role("region", "Servers"))).await;
}

async fn pick_from_menu(window: &Window<'_>, item: &str) {
    window.click(button("More choices for")).await;
    window.click(role("menuitem", item)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pasted_server_is_added_edited_run_by_hand_switched_and_removed() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model =
        ScriptedModel::saying([Say::call("tea_echo", json!({ "text": "龙井" })), Say::text("Echoed.")]).await;
    user.use_model(model.base_url());
    let (starts, opened) =
        (user.write(user.root().join("starts"), ""), user.write(user.root().join("opened"), ""));
    let editor = user.add_program("subl", &format!("echo \"$@\" >'{}'", opened.display()));
    // By its path, since the login shell sets `PATH` anew.
    user.set_env("VISUAL", format!("{} --wait", editor.display()));
    let theirs = "// Team servers\n{\n  \"mcpServers\": {\n    \"theirs\": { \"command\": \"theirs\", \"args\": [\"${HIDDEN:-x}\"] }\n  }\n}\n";
    let file = user.write(".mcp.json", theirs);

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.click(button("Not now")).await;
    open_page(&window).await;

    // Added to the project: its secret stays out of the file, and only it is approved.
    window.click(button("Add server")).await;
    window.type_into(label("README"), "cd tea && npm start").await;
    window.click(button("Continue")).await;
    window.find(text("without a shell")).await;
    window.screenshot("add-paste").await;
    window.fill(label("README"), &format!("claude mcp add tea -e TEA_KEY={SECRET} -- {}", fixture())).await;
    window.click(button("Continue")).await;
    window.click(label("This project").within(dialog())).await;
    window.screenshot("add-form").await;
    assert_eq!(
        window.find(label("Value of variable 1")).await.attr("type").await.unwrap().unwrap(),
        "password"
    );
    window.click(button("Add and start")).await;
    window.find(role("region", "tea")).await;
    window.find(role("checkbox", "Offer count")).await;
    assert!(!user.read(&file).contains(SECRET) && user.read(&file).starts_with("// Team servers"));
    assert_eq!(statuses(&user).await, ["tea idle", "theirs untrusted"]);
    assert!(desktop.keychain_items("Berth").await.contains("secret = "));

    // Edited while it is off, it still needs no second approval.
    window.click(button("Turn off")).await;
    window.find(button("Turn on")).await;
    assert_eq!(statuses(&user).await, ["tea disabled", "theirs untrusted"]);
    window.click(button("Edit")).await;
    window.type_into(label("Arguments"), &format!("--starts{ENTER}{}", starts.display())).await;
    window.click(button("Save").within(dialog())).await;
    window.wait_until_gone(dialog()).await;
    window.click(button("Turn on")).await;
    window.find(role("checkbox", "Offer count")).await;

    // Run by hand. Switching another tool off does not restart it, and Restart does.
    window.click(button("count Returns")).await;
    let count = async |expected: &str| {
        // By key, since a restart may move the button from under the pointer.
        window.type_into(button("Run").within(role("form", "count")), ENTER).await;
        window.find(text(expected).within(role("group", "Result"))).await;
    };
    count("1").await;
    window.click(role("checkbox", "Offer crash")).await;
    window.find(text("You switched this tool off.")).await;
    count("2").await;
    window.find(text(" MB")).await;
    window.screenshot("servers-light").await;
    let listed = user.run(&["mcp", "list"]).await.success().stdout;
    assert!(listed.contains("count") && !listed.contains("crash"), "{listed}");
    let started = user.read(&starts).lines().count();
    window.click(button("Restart")).await;
    wait_until("the restart", || user.read(&starts).lines().count() > started).await;
    count("1").await;

    // The model is not offered that tool, and its call can be run again.
    window.click(button("New chat")).await;
    send(&window, "Echo").await;
    wait_for_answer(&window, "Echoed.").await;
    let offered = model.request(0).await.tool_names;
    assert!(offered.contains(&"tea_count".into()) && !offered.contains(&"tea_crash".into()), "{offered:?}");
    window.click(button("龙井").within(role("region", "Messages"))).await;
    window.click(button("Run again")).await;
    window.type_into(label("text").within(role("form", "echo")), " again").await;
    window.click(button("Run").within(role("form", "echo"))).await;
    window.find(text("龙井 again").within(role("form", "echo"))).await;

    pick_from_menu(&window, "Open in editor").await;
    wait_until("the editor", || user.read(&opened).trim() == format!("{}:5", file.display())).await;

    // Tab and Shift+Tab move among the servers, and Enter goes to the one on show.
    window.click(button("tea stdio")).await;
    desktop.xdotool("key Tab").await;
    window.find(role("region", "theirs")).await;
    desktop.xdotool("key shift+Tab").await;
    window.find(role("region", "tea")).await;
    window.type_into(button("tea stdio"), ENTER).await;
    let entered = "return document.activeElement.contains(document.querySelector('[role=tablist]'))";
    wait_for("the focus", async || (window.evaluate(entered).await == true).then_some(())).await;

    pick_from_menu(&window, "Remove").await;
    window.screenshot("remove").await;
    window.click(button("Remove").within(dialog())).await;
    window.find(role("region", "theirs")).await;
    assert_eq!(user.read(&file), theirs);
    assert!(window.find_all(trust_dialog()).await.is_empty());

    // The form cannot show what a variable holds, so an edit does not stand for the first approval.
    window.click(button("Edit")).await;
    window.type_into(label("Arguments"), &format!("{ENTER}more")).await;
    window.click(button("Save").within(dialog())).await;
    window.find(trust_dialog()).await;
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_empty_page_leads_to_a_suggestion_an_import_and_a_form() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    // Turned off beforehand, so that adding it contacts nobody.
    user.write(user.home().join("config.toml"), "[mcp]\ndisabled_servers = [\"linear\"]\n");
    let remote = Peer::new(fixture().into()).args(["--transport", "http", "--port", "{port}"]).serve().await;
    let servers = json!({
        "tea": { "command": fixture(), "args": ["--instructions", "<img src=x>"], "env": { "KEY": SECRET } },
        "unwanted": { "command": "db", "args": [format!("--password={SECRET}")] },
        "broken": { "command": "x", "url": "http://127.0.0.1:1" },
    });
    user.write(user.user_home().join(".cursor/mcp.json"), json!({ "mcpServers": servers }).to_string());

    let window = desktop.open(&user, &[]).await;
    open_page(&window).await;
    for name in ["docs-langchain", "reference-langchain", "langsmith"] {
        window.find(button(&format!("Add {name}"))).await;
    }
    window.screenshot("servers-empty").await;
    window.click(button("Add linear")).await;
    window.find(button("Turn on")).await;
    let linear = json!({ "type": "http", "url": "https://mcp.linear.app/mcp", "auth": "oauth" });
    assert_eq!(own_entries(&user), json!({ "linear": linear }));

    window.click(button("Import")).await;
    window.click(role("checkbox", "unwanted")).await;
    let shown = window.text_of(dialog()).await;
    assert!(
        shown.contains("<img src=x>") && shown.contains("has both") && !shown.contains(SECRET),
        "{shown}"
    );
    window.screenshot("import").await;
    window.click(button("Import 1 server")).await;
    window.find(role("checkbox", "Offer echo")).await;

    window.click(button("Add server")).await;
    window.click(role("tab", "Form")).await;
    window.type_into(label("Name").within(dialog()), "tea").await;
    super::choose(&window, "Kind", "Remote address").await;
    window.type_into(role("textbox", "Address"), &remote.url("/mcp")).await;
    window.click(button("Add header")).await;
    window.type_into(label("Name of header 1"), "X-Team").await;
    window.click(role("checkbox", "Secret")).await;
    window.type_into(label("Value of header 1"), SECRET).await;
    window.click(button("Add and start")).await;
    window.find(text("already has a server named tea")).await;

    let settings = user.home().join("berth/settings.toml");
    user.write(&settings, "theme = \"dark\"\nlanguage = \"zh\"\n");
    window.resize(800, 600).await;
    window.type_into(label("名称").within(dialog()), "2").await;
    window.screenshot("add-narrow-dark-chinese").await;
    window.click(button("添加并启动")).await;
    window.find(role("checkbox", "echo").within(role("region", "tea2"))).await;
    let entries = own_entries(&user);
    assert_eq!(entries["tea2"]["headers"], json!({ "X-Team": "${TEA2_X_TEAM_SECRET}" }));
    assert_eq!(entries.as_object().unwrap().keys().collect::<Vec<_>>(), ["linear", "tea", "tea2"]);
    window.click(button("tea stdio")).await;
    window.find(role("checkbox", "echo")).await;
    window.screenshot("servers-narrow-dark-chinese").await;
    window.quit().await;
}
