//! The servers' resources and prompts, as the model and the user read them.

use berth_config::Secrets;
use berth_mcp::{CallError, Pool, ToolResult};
use berth_protocol::{ExtrasError, Problem, ToolOutput};
use tokio_util::sync::CancellationToken;

use crate::execute::call_failure;
use crate::masking::Mask;
use crate::output::{Output, one_line};

const MAX_TEXT_MIB: u32 = 4;

/// What the model's `list_resources` says: a line for each, under the id of its server.
pub(crate) fn list(pool: &Pool, only: Option<&str>) -> String {
    let mut lines = Vec::new();
    for (server, library) in pool.libraries() {
        if only.is_none_or(|only| only == server) && !library.resources.is_empty() {
            lines.push(format!("Server {server}:"));
            lines.extend(library.resources.iter().map(|resource| {
                let kind = if resource.is_template { " (a template to fill in)" } else { "" };
                format!(
                    "{}{kind} {}. {}",
                    resource.uri,
                    one_line(&resource.title),
                    one_line(&resource.description)
                )
            }));
        }
    }
    if lines.is_empty() { "No resources are listed.".into() } else { lines.join("\n") }
}

/// What the user is shown of a resource or a prompt that they asked for. It is whole, and masked.
pub async fn show_fetched(
    pool: &Pool,
    server: &str,
    fetched: Result<ToolResult, CallError>,
    secrets: &Secrets,
) -> Result<ToolOutput, Problem> {
    let result = fetched.map_err(|error| call_failure(pool, server, error).problem.masked(secrets))?;
    let output = Output::of(result, &CancellationToken::new()).await;
    if output.text.len() > (MAX_TEXT_MIB as usize) << 20 {
        return Err(ExtrasError::ResourceTooLarge { mebibytes: MAX_TEXT_MIB }.into());
    }
    Ok(output.view(usize::MAX, Some(secrets)))
}
