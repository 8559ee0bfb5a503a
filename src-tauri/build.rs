//! Builds the UI first, so that the binary never embeds a missing or stale one.

use std::path::Path;
use std::process::Command;

use tauri_build::{AppManifest, Attributes};

/// Tauri checks access only for commands that are declared.
const COMMANDS: &[&str] = &[
    "request",
    "subscribe",
    "pick_folder",
    "open_link",
    "open_in_editor",
    "open_view",
    "save_export",
    "set_menus",
    "word_notifications",
    "quit",
];

fn main() {
    build_ui();
    let attributes = Attributes::new().app_manifest(AppManifest::new().commands(COMMANDS));
    tauri_build::try_build(attributes).expect("tauri.conf.json is valid");
}

fn build_ui() {
    for entry in Path::new("ui").read_dir().expect("the ui folder exists") {
        let path = entry.expect("the ui folder is readable").path();
        if !path.ends_with("dist") && !path.ends_with("node_modules") {
            println!("cargo::rerun-if-changed={}", path.display());
        }
    }
    let modified = |path: &str| Path::new(path).metadata().and_then(|file| file.modified()).ok();
    if modified("ui/node_modules/.package-lock.json") < modified("ui/package-lock.json") {
        npm(&["ci"]);
    }
    npm(&["run", "build"]);
}

fn npm(arguments: &[&str]) {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(arguments)
        .current_dir("ui")
        // Cargo reads this script's stdout as instructions.
        .stdout(std::io::stderr())
        .status()
        .expect("building the window needs npm, from Node.js 20.19 or later");
    assert!(status.success(), "`npm {}` failed", arguments.join(" "));
}
