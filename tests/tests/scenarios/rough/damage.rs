//! A database that is damaged, or from a newer Berth.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use berth_tests::model::Say;
use berth_tests::sandbox::Sandbox;
use berth_tests::window::{Desktop, role, text};
use futures::future::join_all;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use serde_json::json;

use super::{copy_of, database, texts, use_model_that_calls};
use crate::sign_in::files_under;
use crate::turn::stage::assert_has;
use crate::window::{composer, send, wait_for_answer};

const SET_ASIDE: &str = "The history was damaged, so Berth has started a new one.";

fn with_log(database: &Path) -> [Vec<u8>; 2] {
    ["db", "db-wal"].map(|extension| fs::read(database.with_extension(extension)).unwrap_or_default())
}

/// Oldest first.
fn kept(user: &Sandbox) -> Vec<PathBuf> {
    let mut files = files_under(&user.home());
    files
        .retain(|file| file.to_string_lossy().contains("damaged") && file.extension() == Some("db".as_ref()));
    files.sort();
    files
}

fn overwrite(user: &Sandbox, offset: u64) {
    fs::File::options()
        .write(true)
        .open(database(user))
        .unwrap()
        .write_all_at(&[0xAB; 4096], offset)
        .unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_database_is_kept_aside_and_a_newer_one_is_left_alone() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let _model = use_model_that_calls(&mut user, |_| Say::call("list_dir", json!({}))).await;
    let database = database(&user);

    // Cut to nothing, while all of the history is still in the log. Three commands find it at once.
    user.run(&["-n", "First"]).await.success();
    fs::write(&database, "").unwrap();
    let before = with_log(&database);
    let runs = join_all([(); 3].map(|()| user.run(&["-n", "Second", "-q"]))).await;
    let notices: String = runs.into_iter().map(|run| run.success().stderr).collect();
    assert_eq!(notices.matches(SET_ASIDE).count(), 1, "{notices}");
    assert_has(&notices, kept(&user)[0].to_str().unwrap());
    assert!(!before[1].is_empty() && with_log(&kept(&user)[0]) == before);
    assert_eq!(user.run(&["history", "list", "--json"]).await.json().as_array().unwrap().len(), 3);

    // One bad page, which no launch reads. The file stays while another process has it open.
    let connection = Connection::open(&database).unwrap();
    let rule = json!({ "id": 0, "effect": "deny", "tool": "shell" }).to_string();
    connection.execute("INSERT INTO rules (rule) VALUES (?)", [rule]).unwrap();
    let page = texts(&connection, "SELECT rootpage || '' FROM sqlite_schema WHERE name = 'items'").remove(0);
    drop(connection);
    overwrite(&user, (page.parse::<u64>().unwrap() - 1) * 4096);
    let other = berth_tests::history::store(&user).unwrap();
    for _ in 0..2 {
        assert_has(&user.run(&["-n", "More", "-r"]).await.exits_with(1).stderr, "Quit Berth everywhere");
    }
    drop(other);
    assert_eq!(kept(&user).len(), 1);
    assert_has(&user.run(&["-n", "Third"]).await.success().stderr, SET_ASIDE);
    assert_eq!(texts(&copy_of(&database, &user), "SELECT rule ->> 'tool' FROM rules"), ["shell"]);

    // A bad header, found by the window.
    texts(&Connection::open(&database).unwrap(), "SELECT title FROM conversations");
    overwrite(&user, 0);
    let before = with_log(&database);
    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    assert_has(&window.text_of(text(SET_ASIDE)).await, kept(&user)[2].to_str().unwrap());
    send(&window, "Fourth").await;
    wait_for_answer(&window, "Answer to Fourth").await;
    window.screenshot("history-set-aside").await;
    window.quit().await;
    assert!(with_log(&kept(&user)[2]) == before);

    // The newer version's number is only in the log, as Berth leaves it.
    let connection = Connection::open(&database).unwrap();
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    connection.pragma_update(None, "user_version", 999).unwrap();
    drop(connection);
    let before = with_log(&database);
    assert_has(&user.run(&["-n", "Fifth"]).await.exits_with(1).stderr, "newer version of Berth");
    let window = desktop.open(&user, &[]).await;
    window.find(role("heading", "Berth could not start")).await;
    window.find(text("newer version of Berth")).await;
    assert!(window.find_all(composer()).await.is_empty());
    window.screenshot("not-started").await;
    window.quit().await;
    assert!(with_log(&database) == before && kept(&user).len() == 3);
}
