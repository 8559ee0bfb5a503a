//! The token of the GitHub CLI, for a user who has signed in there.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use berth_platform::{Environment, find_program};
use tokio::process::Command;

use super::token_endpoint::is_token;

const PATIENCE: Duration = Duration::from_secs(10);

/// `None` if `gh` is not installed or not signed in. `folder` must be the user's own, never a project's.
pub async fn token(environment: &Environment, folder: &Path) -> Option<String> {
    let mut command = Command::new(find_program("gh", environment, folder).ok()?);
    command.args(["auth", "token", "--hostname", "github.com"]).current_dir(folder);
    command.env_clear().envs(environment.for_child().iter()).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(PATIENCE, command.output()).await.ok()?.ok()?;
    let token = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    (output.status.success() && is_token(&token)).then_some(token)
}
