//! Tools as the user uses them, with no model and no gate.

use berth_config::Secrets;
use berth_mcp::{CallOptions, Catalog, Pool};
use berth_protocol::{Problem, ToolHit, ToolOutput};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::calls::object;
use crate::execute::call_failure;
use crate::masking::Mask;
use crate::offer::index;
use crate::output::Output;

/// `tool` is the name at the server. The output is whole, and masked.
pub async fn run_by_hand(
    pool: &Pool,
    server: &str,
    tool: &str,
    arguments: Value,
    secrets: &Secrets,
) -> Result<ToolOutput, Problem> {
    let cancel = CancellationToken::new();
    let called = pool
        .call(
            server,
            tool,
            object(arguments)?,
            CallOptions { cancel: cancel.clone(), ..CallOptions::default() },
        )
        .await;
    let secrets = secrets.merge(&pool.secrets());
    let result = called.map_err(|error| call_failure(pool, server, error).problem.masked(&secrets))?;
    Ok(Output::of(result, &cancel).await.view(usize::MAX, Some(&secrets)))
}

/// The search that the model uses. Best first.
pub fn search_tools(catalog: &Catalog, query: &str, limit: usize) -> Vec<ToolHit> {
    let hit = |position: usize| {
        let tool = &catalog.tools()[position];
        ToolHit {
            server: tool.server.clone(),
            name: tool.name.clone(),
            exposed_name: tool.exposed_name.clone(),
        }
    };
    index(catalog).search(query, limit).into_iter().map(hit).collect()
}
