//! The token of the GitHub CLI, for a user who has signed in there.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use berth_platform::{Environment, ProcessTree, find_program};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use super::token_endpoint::is_token;

const PATIENCE: Duration = Duration::from_secs(10);

/// `None` if `gh` is not installed or not signed in. `folder` must be the user's own, never a project's.
pub async fn token(environment: &Environment, folder: &Path) -> Option<String> {
    let mut command = Command::new(find_program("gh", environment, folder).ok()?);
    command.args(["auth", "token", "--hostname", "github.com"]).current_dir(folder);
    command.env_clear().envs(environment.for_child().iter());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut gh = ProcessTree::spawn(command).ok()?;
    let ask = async {
        let mut output = String::new();
        gh.stdout.take()?.read_to_string(&mut output).await.ok()?;
        gh.wait().await.ok()?.success().then(|| output.trim().to_owned())
    };
    tokio::time::timeout(PATIENCE, ask).await.ok()?.filter(|token| is_token(token))
}
