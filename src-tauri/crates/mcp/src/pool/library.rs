//! The servers' resources and prompts. Their lists are cached like the tools, so browsing starts nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use berth_protocol::{Fillable, Library, LibrarySummary, LogSource, ServerError};
use serde_json::{Value, json};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::server::Server;
use super::{Pool, ask};
use crate::connection::{CallError, CallOptions, Connection};
use crate::tools::ToolResult;

/// Before a known list is asked for again. The call that started the server goes first, and a server that
/// announces changes without end is not asked without pause.
const RELIST_PAUSE: Duration = Duration::from_millis(500);
const MAX_COMPLETIONS: usize = 100;

/// What is known of one server's library.
#[derive(Default)]
pub(super) struct Shelf {
    /// Absent until it has been listed once.
    pub library: Option<Arc<Library>>,
    pub summary: LibrarySummary,
}

impl Shelf {
    pub fn set(&mut self, library: Option<Library>) {
        if self.library.as_deref() != library.as_ref() {
            self.summary.resources = library.as_ref().map_or(0, |library| library.resources.len() as u32);
            self.summary.prompts = library.as_ref().map_or(0, |library| library.prompts.len() as u32);
            self.summary.edition += 1;
            self.library = library.map(Arc::new);
        }
    }
}

impl Server {
    /// Keeps the library up to date until `wanted` ends. That is not begun before the first list is in.
    pub async fn keep_library(
        &self,
        stop: &CancellationToken,
        connection: &Connection,
        wanted: impl Future<Output = ()>,
    ) {
        let work = async {
            let is_known = self.inner.lock().shelf.library.is_some();
            if is_known && connection.has_library() {
                sleep(RELIST_PAUSE).await;
            }
            self.list_library(stop, connection).await;
            let relist = async {
                loop {
                    connection.wire.library_changes.notified().await;
                    self.list_library(stop, connection).await;
                    sleep(RELIST_PAUSE).await;
                }
            };
            tokio::select! {
                () = wanted => {}
                () = relist => {}
            }
        };
        let count_updates = async {
            loop {
                connection.wire.resource_updates.notified().await;
                self.inner.lock().shelf.summary.updates += 1;
                self.shared.announce();
                sleep(RELIST_PAUSE).await;
            }
        };
        tokio::select! {
            biased;
            () = work => {}
            never = connection.subscribe(self.followed.subscribe()) => match never {},
            () = count_updates => {}
        }
    }

    async fn list_library(&self, stop: &CancellationToken, connection: &Connection) {
        let listed = connection.list_library().await;
        let file = self.listing_file();
        let mut inner = self.inner.lock();
        let library = listed.unwrap_or_else(|error| {
            self.dialer.log.write(LogSource::Host, &format!("Kept the last resources and prompts. {error}"));
            inner.shelf.library.as_deref().cloned().unwrap_or_default()
        });
        if !stop.is_cancelled() {
            inner.shelf.set(Some(library.clone()));
            self.shared.announce();
        }
        self.shared.write_in_background(move || file.save_library(&library));
    }

    /// Nothing is offered of a server that is known not to work.
    fn offered_library(&self) -> Option<Arc<Library>> {
        let inner = self.inner.lock();
        inner.offered().and(inner.shelf.library.clone())
    }
}

impl Pool {
    /// By server id, as last listed.
    pub fn libraries(&self) -> BTreeMap<String, Arc<Library>> {
        let roster = self.roster.lock();
        roster
            .servers
            .iter()
            .filter_map(|(id, server)| Some((id.clone(), server.offered_library()?)))
            .collect()
    }

    pub fn has_resources(&self) -> bool {
        let has_some =
            |server: &Arc<Server>| server.offered_library().is_some_and(|all| !all.resources.is_empty());
        self.roster.lock().servers.values().any(has_some)
    }

    /// A resource in the form of a tool's result.
    pub async fn resource(&self, id: &str, uri: &str, options: CallOptions) -> Result<ToolResult, CallError> {
        let read = self.read_resource(id, uri, options).await?;
        let content: Vec<Value> = match read["contents"].as_array().map(Vec::as_slice).unwrap_or_default() {
            [only] if only["text"].is_string() => vec![only["text"].clone()],
            all => all.iter().map(|one| json!({ "type": "resource", "resource": one })).collect(),
        };
        Ok(ToolResult::read(json!({ "content": content })))
    }

    /// A prompt's messages as one text with its attachments. The speakers are named if there are two.
    pub async fn prompt(
        &self,
        id: &str,
        name: &str,
        arguments: BTreeMap<String, String>,
    ) -> Result<ToolResult, CallError> {
        let params = json!({ "name": name, "arguments": arguments });
        let got = self.request(id, "prompts/get", params, CallOptions::default()).await?;
        let messages = got["messages"].as_array().map(Vec::as_slice).unwrap_or_default();
        let is_assistant = |message: &Value| message["role"] == "assistant";
        let is_dialogue = messages.iter().any(is_assistant);
        let mut content = Vec::new();
        for message in messages {
            if is_dialogue {
                content.push(json!(if is_assistant(message) { "Assistant:" } else { "User:" }));
            }
            match &message["content"] {
                Value::Array(blocks) => content.extend_from_slice(blocks),
                block => content.push(block.clone()),
            }
        }
        Ok(ToolResult::read(json!({ "content": content })))
    }

    /// What the server suggests for one argument. Nothing, if it cannot suggest.
    pub async fn complete(
        &self,
        id: &str,
        of: Fillable,
        argument: &str,
        mut arguments: BTreeMap<String, String>,
    ) -> Result<Vec<String>, CallError> {
        let reference = match of {
            Fillable::Prompt { name } => json!({ "type": "ref/prompt", "name": name }),
            Fillable::Template { uri } => json!({ "type": "ref/resource", "uri": uri }),
        };
        let argument = json!({ "name": argument, "value": arguments.remove(argument).unwrap_or_default() });
        let params = json!({ "ref": reference, "argument": argument, "context": { "arguments": arguments } });
        let options = CallOptions::default();
        let complete = async |connection: &Connection| {
            // The first revision had completion, but no way to announce it.
            if !connection.announces("/completions") && connection.revision != "2024-11-05" {
                return Ok(Value::Null);
            }
            connection.converse("completion/complete", &params, &options).await
        };
        let completed = ask(&self.server(id)?, &options, complete).await?;
        let values =
            completed["completion"]["values"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Ok(values.take(MAX_COMPLETIONS).map(str::to_owned).collect())
    }

    /// It starts nothing, and holds whenever the server runs.
    pub fn follow_resource(&self, id: &str, uri: String, follow: bool) -> Result<(), ServerError> {
        let change = |uris: &mut BTreeSet<String>| if follow { uris.insert(uri) } else { uris.remove(&uri) };
        self.server(id)?.followed.send_if_modified(change);
        Ok(())
    }

    /// Goes on waiting for a call that an earlier run left as a task.
    pub async fn resume_task(
        &self,
        id: &str,
        task: &str,
        options: CallOptions,
    ) -> Result<ToolResult, CallError> {
        let server = self.server(id)?;
        let connection = match options.cancel.run_until_cancelled(server.connection()).await {
            Some(Ok(connection)) => connection,
            // A model that is told of a mere failure would call the tool again.
            Some(Err(_)) => return Err(CallError::OutcomeUnknown),
            None if self.shared.options.services.closing.is_cancelled() => return Err(CallError::TaskLeft),
            None => return Err(CallError::Cancelled),
        };
        let followed = connection.follow_task(task, &options).await;
        followed.inspect_err(|error| server.note_failure(&connection, error)).map(ToolResult::read)
    }
}
