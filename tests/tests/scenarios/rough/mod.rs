//! Rough treatment of a home: kills, crowds, bad disks, careless servers and the passing of time.

mod damage;
mod disk;
mod kills;
mod page;
mod secrets;
mod stored_homes;
mod together;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use berth_tests::model::{Role, Say, ScriptedModel};
use berth_tests::sandbox::Sandbox;
use rusqlite::Connection;
use serde_json::Value;

/// A model that makes the call for each message, and then says "Answer to" that message. `call` is given a
/// number that no other call has.
async fn use_model_that_calls(user: &mut Sandbox, call: fn(usize) -> Say) -> ScriptedModel {
    let model = ScriptedModel::start(move |seen| match seen.messages.last().map(|message| message.role) {
        Some(Role::Tool) => Say::text(format!("Answer to {}", seen.last_user_text())),
        _ => call(seen.number),
    })
    .await;
    user.use_model(model.base_url());
    model
}

fn database(user: &Sandbox) -> PathBuf {
    user.home().join("berth/berth.db")
}

/// Opens a copy, since closing the database itself would tidy up what a crash left for Berth to find.
fn copy_of(database: &Path, user: &Sandbox) -> Connection {
    let copy = tempfile::tempdir_in(user.root()).unwrap().keep().join("copy.db");
    for ending in ["", "-wal", "-journal"] {
        let [from, to] = [database, &copy].map(|path| PathBuf::from(format!("{}{ending}", path.display())));
        if from.exists() {
            fs::copy(from, to).unwrap();
        }
    }
    Connection::open(copy).unwrap()
}

/// The first column of each row.
fn texts(connection: &Connection, query: &str) -> Vec<String> {
    let mut query = connection.prepare(query).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// The items of every conversation, as `berth history export` gives them.
async fn all_items(user: &Sandbox) -> Vec<Value> {
    let mut items = Vec::new();
    for summary in
        user.run(&["history", "list", "--all", "--json"]).await.success().json().as_array().unwrap()
    {
        let export = user.run(&["history", "export", summary["id"].as_str().unwrap(), "--json"]).await;
        items.extend_from_slice(export.success().json()["items"].as_array().unwrap());
    }
    items
}

/// The names of the project's servers that may run.
async fn approved(user: &Sandbox, project: &str) -> Vec<String> {
    let list = user.run(&[project, "mcp", "list", "--offline", "--json"]).await.success().json();
    let servers = list["servers"].as_array().unwrap().iter();
    let approved = servers.filter(|server| server["scope"] == "project" && server["status"] == "idle");
    approved.map(|server| server["name"].as_str().unwrap().to_owned()).collect()
}

/// A project with the servers s0, s1 and so on, none of them approved.
fn project_with_servers(user: &Sandbox, count: usize) -> String {
    let project = user.add_project("many");
    let servers: Value =
        (0..count).map(|number| (format!("s{number}"), serde_json::json!({ "command": "true" }))).collect();
    user.write(project.join(".mcp.json"), serde_json::json!({ "mcpServers": servers }).to_string());
    project.display().to_string()
}

/// Runs the test again in a mount namespace of its own. True in that run, and false once it has passed.
fn has_own_mounts(test: &str) -> bool {
    const INSIDE: &str = "BERTH_TEST_HAS_OWN_MOUNTS";
    if env::var_os(INSIDE).is_some() {
        return true;
    }
    let mut again = Command::new("unshare");
    again
        .args(["--mount", concat!(env!("CARGO_MANIFEST_DIR"), "/isolate.sh")])
        .arg(env::current_exe().unwrap());
    let output = again.args(["--exact", "--include-ignored", test]).env(INSIDE, "1").output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(printed.contains("ok. 1 passed"), "{printed}");
    false
}

/// An empty disk of 8 MiB over a folder. It needs [`has_own_mounts`].
struct Disk(PathBuf);

impl Disk {
    fn over(folder: impl Into<PathBuf>) -> Self {
        let disk = Self(folder.into());
        disk.mount(&["-t", "tmpfs", "-o", "size=8m", "tmpfs"]);
        disk
    }

    fn mount(&self, arguments: &[&str]) {
        assert!(Command::new("mount").args(arguments).arg(&self.0).status().unwrap().success());
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        // It goes with the namespace anyway. This only lets the folder under it be removed.
        Command::new("umount").arg("--lazy").arg(&self.0).status().ok();
    }
}
