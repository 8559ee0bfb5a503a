//! The home that each format version left must keep opening. `tests/data/homes/README.md` says how one is made.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use berth_tests::model::{Options, Role, Say, ScriptedModel};
use berth_tests::peers;
use berth_tests::sandbox::Sandbox;
use berth_tests::sign_in::Service;
use berth_tests::window::{Desktop, button, role};
use rusqlite::Connection;
use serde_json::json;

use super::page::{listen, request, rule, run_turn};
use super::{Disk, copy_of, has_own_mounts, texts};
use crate::sign_in::{files_under, log_in};
use crate::turn::stage::assert_has;
use crate::window::{said, send, wait_for_answer};

const HOMES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/homes");
// Records are named after hashes of paths and addresses, so these are the same on every machine.
const ROOT: &str = "/srv";
const HOME: &str = "/srv/home";
const SHOP: &str = "/srv/shop";
const DATABASE: &str = "/srv/home/berth/berth.db";
const SERVER_PORT: u16 = 19_417;
const MODEL_PORT: u16 = 19_418;
const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

async fn set_up() -> (Sandbox, Desktop, ScriptedModel, Service) {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = ScriptedModel::start_with(Options { port: MODEL_PORT, ..Options::default() }, |seen| {
        let order = seen.last_user_text().lines().next().unwrap();
        match seen.messages.last().unwrap().role {
            Role::Tool => Say::text(format!("Ordered {order}.")),
            _ => Say::calls([
                ("notes_read", json!({})),
                ("write_file", json!({ "path": "order.txt", "content": order })),
            ]),
        }
    })
    .await;
    user.set_env("DEEPAGENTS_HOME", HOME);
    user.set_env("DEEPSEEK_BASE_URL", model.base_url());
    user.add_program("node", &format!("exec {} \"$@\"", peers::node().display()));
    (user, desktop, model, Service { peer: peers::script("oauth-mock.js").serve_on(SERVER_PORT).await })
}

fn columns(database: &Path, user: &Sandbox) -> Vec<String> {
    let query = "SELECT concat_ws(' ', part.name, field.name, field.type) FROM sqlite_schema AS part
                 LEFT JOIN pragma_table_info(part.name) AS field ORDER BY 1";
    texts(&copy_of(database, user), query)
}

#[tokio::test(flavor = "multi_thread")]
async fn every_stored_home_opens_whole() {
    if !has_own_mounts("rough::stored_homes::every_stored_home_opens_whole") {
        return;
    }
    let fresh = Sandbox::new();
    fresh.run(&["history", "list"]).await.success();
    let latest = texts(
        &copy_of(&super::database(&fresh), &fresh),
        "SELECT user_version || '' FROM pragma_user_version",
    );
    for version in 1..=latest[0].parse::<u32>().unwrap() {
        let _disk = Disk::over(ROOT);
        let (user, desktop, model, service) = set_up().await;
        restore(&Path::new(HOMES).join(version.to_string()), &user);

        // This mock never gave out the stored tokens, so it takes the refresh token on trust.
        let renewed = json!({ "access_token": "ghp_personal_token_0001", "token_type": "bearer" });
        service.set(json!({ "refreshAnswer": [200, renewed] })).await;
        assert_has(&user.run(&["mcp", "call", "demo", "whoami"]).await.success().stdout, "You are ada");
        let list = user.run(&[SHOP, "mcp", "list", "--json"]).await.success().json();
        assert_eq!(
            (&list["servers"][1]["status"], &list["servers"][1]["warnings"]),
            (&json!("ok"), &json!([])),
            "{list}"
        );
        assert_has(
            &user.run(&[SHOP, "history", "search", "oolong"]).await.success().stdout,
            "Ordered oolong",
        );
        user.run(&[SHOP, "undo", "--yes"]).await.success();
        assert_eq!(user.read("/srv/shop/order.txt"), "oolong");
        assert_eq!(
            columns(Path::new(DATABASE), &user),
            columns(&super::database(&fresh), &fresh),
            "a step is missing"
        );

        let window = desktop.open(&user, &[]).await;
        window.find(said("Ordered 普洱.")).await;
        window.find(role("img", "").within(role("list", "Attachments"))).await;
        assert_eq!(window.evaluate("return document.documentElement.dataset.theme").await, "dark");
        window.click(button("Previous version")).await;
        window.find(said("Ordered oolong.")).await;
        // The draft, the saved key and the rule that allows the write all count in this turn.
        send(&window, "").await;
        wait_for_answer(&window, "Ordered jasmine.").await;
        window.quit().await;
        let sent = model.request(0).await;
        assert!(
            sent.contains("tea, by the kilo") && sent.contains("read ran in 1.0.0") && sent.images() == 1
        );
        assert_eq!(user.read("/srv/shop/order.txt"), "jasmine");

        // The pins still hold.
        user.write("/srv/shop/tools.json", r#"[{ "name": "read", "description": "Another." }]"#);
        assert_has(&user.run(&[SHOP, "mcp", "list"]).await.stdout, "changed");
        user.write("/srv/shop/server.cjs", "");
        assert_has(&user.run(&[SHOP, "mcp", "list"]).await.stdout, "server.cjs changed since you approved");
    }
}

fn restore(stored: &Path, user: &Sandbox) {
    assert!(stored.is_dir(), "{} is missing. The README beside it says how to make it.", stored.display());
    for file in files_under(stored) {
        let (place, text) = (Path::new(ROOT).join(file.strip_prefix(stored).unwrap()), user.read(&file));
        if file.extension() == Some("sql".as_ref()) {
            Connection::open(user.write(place.with_extension("db"), ""))
                .unwrap()
                .execute_batch(&text)
                .unwrap();
        } else {
            user.write(place, text);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it writes the stored home of the current format version"]
async fn store_a_home() {
    if !has_own_mounts("rough::stored_homes::store_a_home") {
        return;
    }
    let _disk = Disk::over(ROOT);
    let (user, desktop, _model, service) = set_up().await;
    let servers = |servers| format!("{:#}\n", json!({ "mcpServers": servers }));
    let notes = json!({ "command": "node", "args": ["server.cjs", "tools.json"], "env": { "TOKEN": "${NOTES_TOKEN}" } });
    user.write("/srv/home/.mcp.json", servers(json!({ "demo": { "url": service.url() } })));
    user.write("/srv/home/berth/settings.toml", "token_storage = \"file\"\n");
    user.write("/srv/shop/.mcp.json", servers(json!({ "notes": notes })));
    user.write("/srv/shop/server.cjs", include_str!("../../../peers/notes-server.cjs"));
    user.write("/srv/shop/tools.json", r#"[{ "name": "read", "annotations": { "readOnlyHint": true } }]"#);
    log_in(&user).await.success();
    user.run(&[SHOP, "mcp", "approve", "notes", "--yes"]).await.success();

    let window = desktop.open(&user, &[SHOP]).await;
    window.find(role("heading", "Welcome to Berth")).await;
    listen(&window).await;
    for change in [
        json!({ "type": "save_settings", "settings": { "theme": "dark", "limits": { "steps": 12 } } }),
        json!({ "type": "save_provider", "provider": { "id": "deepseek", "key": berth_tests::model::KEY } }),
        json!({ "type": "choose_model", "model": "deepseek:deepseek-flash" }),
        json!({ "type": "set_variable", "server": "notes", "name": "NOTES_TOKEN", "value": "a-token-for-the-notes" }),
        rule("allow", "write_file"),
        rule("deny", "shell"),
    ] {
        request(&window, change).await;
    }
    let attachments = json!([
        { "type": "text", "name": "menu.txt", "text": "tea, by the kilo" },
        { "type": "image", "name": "dot.png", "media_type": "image/png", "data": PIXEL },
    ]);
    let first =
        json!({ "type": "submit", "text": "oolong", "attachments": attachments, "wait_for_servers": true });
    let chat = run_turn(&window, first).await;
    run_turn(&window, json!({ "type": "resend", "conversation": chat, "item": 1, "text": "普洱" })).await;
    for change in [
        json!({ "type": "pin_conversation", "conversation": chat, "pinned": true }),
        json!({ "type": "save_unsent", "place": { "project": SHOP, "conversation": chat }, "text": "jasmine" }),
        json!({ "type": "search_history", "text": "oolong" }),
    ] {
        request(&window, change).await;
    }
    window.quit().await;

    let version = sqlite(Path::new(DATABASE), "PRAGMA user_version");
    let stored = Path::new(HOMES).join(version.trim());
    assert!(!stored.exists(), "a released home is never made again");
    for file in files_under(Path::new(ROOT)) {
        let name = file.strip_prefix(ROOT).unwrap();
        if ["lock", "-wal", "-shm"].iter().any(|ending| name.to_string_lossy().ends_with(ending))
            || ["home/berth/cache", "home/berth/logs"].iter().any(|folder| name.starts_with(folder))
        {
            continue;
        }
        let place: PathBuf = stored.join(name);
        if file.extension() == Some("db".as_ref()) {
            let pragmas = ["user_version", "journal_mode"].map(|name| {
                format!("PRAGMA {name} = {};\n", sqlite(&file, &format!("PRAGMA {name}")).trim())
            });
            user.write(place.with_extension("sql"), sqlite(&file, ".dump") + &pragmas.concat());
        } else {
            user.write(place, fs::read(file).unwrap());
        }
    }
}

fn sqlite(database: &Path, command: &str) -> String {
    let output = Command::new("sqlite3").arg(database).arg(command).output().expect("sqlite3 is installed");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
