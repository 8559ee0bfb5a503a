//! Adding, changing and importing servers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use berth_config::{Inputs, editing};
use berth_protocol::{EditingError, EditingReply, EditingRequest, Reply, ServerInfo};

use crate::project::Ready;
use crate::{Host, Result, blocking};

impl Host {
    pub(crate) async fn editing_request(&self, request: EditingRequest) -> Result<Reply> {
        let ready = self.shown().await;
        let info = |name: &str| -> Result<ServerInfo> { Ok(ready.server(name)?.info.clone()) };
        let answer = match request {
            EditingRequest::AddServers { scope, servers } => {
                let ids = self.change_servers(&ready, move |inputs| editing::add(inputs, scope, &servers));
                return ids.await.map(Reply::Names);
            }
            EditingRequest::ImportServers { clients, keys } => {
                let ids = self.change_servers(&ready, move |inputs| editing::import(inputs, &clients, &keys));
                return ids.await.map(Reply::Names);
            }
            EditingRequest::EditServer { server, fingerprint, draft } => {
                let shown = ServerInfo { fingerprint, ..info(&server)? };
                let id = self.change_servers(&ready, move |inputs| editing::edit(inputs, &shown, &draft));
                return id.await.map(Reply::Text);
            }
            EditingRequest::RemoveServer { server } => {
                let shown = info(&server)?;
                self.change_servers(&ready, move |inputs| editing::remove(inputs, &shown)).await?;
                return Ok(Reply::Done);
            }
            EditingRequest::SwitchServer { server, on } => {
                let shown = info(&server)?;
                self.change_servers(&ready, move |inputs| editing::switch_server(inputs, &shown, on)).await?;
                return Ok(Reply::Done);
            }
            EditingRequest::SwitchTool { server, tool, on } => {
                let shown = info(&server)?;
                self.change_servers(&ready, move |inputs| editing::switch_tool(inputs, &shown, &tool, on))
                    .await?;
                return Ok(Reply::Done);
            }
            EditingRequest::ForgetSignIn { record } => {
                let auth = self.surroundings().await.auth.clone();
                blocking(move || auth.forget_sign_in(&record)).await?;
                return Ok(Reply::Done);
            }

            EditingRequest::ReadPastedServers { text } => {
                EditingReply::ServerDrafts(editing::read_pasted(&text)?)
            }
            EditingRequest::DraftOfServer { server } => {
                let shown = info(&server)?;
                EditingReply::ServerDraft(blocking(move || editing::draft_of(&shown)).await?)
            }
            EditingRequest::FindImports { clients } => {
                let found =
                    self.with_inputs(&ready.open, move |inputs| editing::find_imports(inputs, &clients));
                EditingReply::Imports(found.await)
            }
            EditingRequest::ServerMemory => {
                EditingReply::ServerMemory(memory_of(ready.pool.processes()).await)
            }
            EditingRequest::OtherSignIns => {
                let (auth, launches) = (self.surroundings().await.auth.clone(), ready.loaded.launches());
                EditingReply::SignIns(blocking(move || auth.other_sign_ins(&launches)).await)
            }
        };
        Ok(Reply::Editing(answer))
    }

    /// The program and arguments that show a line of one of the files that configure the project on show.
    pub async fn editor_command(&self, file: &str, line: u32) -> Result<(PathBuf, Vec<String>)> {
        let (file, loaded) = (file.to_owned(), self.shown().await.loaded);
        let sources = loaded.servers.iter().map(|server| &server.info.source);
        if !sources.chain(loaded.problems.iter().map(|found| &found.file)).any(|known| *known == file) {
            return Err(EditingError::EditorFileUnknown { file }.into());
        }
        let command = berth_platform::editor_command(&self.surroundings().await.environment, &file, line);
        Ok(command.ok_or(EditingError::EditorNotStarted { file })?)
    }

    async fn change_servers<T: Send + 'static>(
        &self,
        ready: &Ready,
        change: impl FnOnce(&Inputs) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        // This keeps the trust dialog from opening between the saving of an entry and that of its approval.
        let loading = ready.open.loading.lock().await;
        let outcome = self.with_inputs(&ready.open, change).await;
        drop(loading);
        self.reload_all().await;
        outcome
    }
}

async fn memory_of(processes: Vec<(String, u32)>) -> BTreeMap<String, u64> {
    if processes.is_empty() {
        return BTreeMap::new();
    }
    let (servers, roots): (Vec<_>, Vec<_>) = processes.into_iter().unzip();
    servers.into_iter().zip(blocking(move || berth_platform::memory_of_trees(&roots)).await).collect()
}
