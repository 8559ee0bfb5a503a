//! `cargo xtask demo`: the app in a temporary home, on a sample project, with the scripted model.

use std::process::Stdio;
use std::time::Duration;

use berth_tests::demo;
use berth_tests::sandbox::{Sandbox, built};
use serde_json::json;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut user = Sandbox::new();
    let package = "@modelcontextprotocol/server-filesystem@2026.8.31";
    let files = json!({ "command": "npx", "args": ["-y", package, "."] });
    let (project, _model) = demo::set_up(&mut user, files, Duration::from_millis(30)).await;
    eprintln!("The model is scripted. Allow the server and send any message. Nothing is kept afterwards.");

    // The screen and npm's settings are the developer's own, so only Berth's home is replaced.
    let mut app = tokio::process::Command::new(built("berth-desktop"));
    app.arg("--from-shell").arg(project).stdin(Stdio::null());
    for name in ["DEEPAGENTS_HOME", "SCRIPTED_API_KEY"] {
        app.env(name, &user.environment()[name]);
    }
    let status = app.status().await?;
    anyhow::ensure!(status.success(), "the app ended with {status}");
    Ok(())
}
