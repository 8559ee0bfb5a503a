//! Writing a message: drafts, attachments and branches.

use std::path::PathBuf;

use berth_agent::{UserMessage, attachments, transcript};
use berth_platform::Environment;
use berth_protocol::{Attachment, ComposeError, ComposeReply, ComposeRequest, ItemId, Reply};

use crate::{Host, Result, blocking};

const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

impl Host {
    /// Reads files that were dropped on the window. It is no request, so that the page cannot name a path.
    pub async fn attach_files(&self, paths: Vec<PathBuf>) -> Vec<Result<Attachment>> {
        let (secrets, limit) = (self.secrets(), attachments::MAX_ATTACHMENTS);
        if paths.len() > limit as usize {
            return vec![Err(ComposeError::TooManyAttachments { limit }.into())];
        }
        blocking(move || paths.iter().map(|path| Ok(attachments::from_file(path, &secrets)?)).collect()).await
    }

    pub(crate) async fn compose_request(&self, request: ComposeRequest) -> Result<Reply> {
        let store = &self.0.store;
        let attached = |attachment| Reply::Compose(ComposeReply::Attachment(attachment));
        Ok(match request {
            ComposeRequest::Submit { conversation, text, attachments, wait_for_servers } => {
                // The project's secrets are known only once its files have been read.
                self.shown().await;
                let secrets = self.secrets();
                let mut message = blocking(move || UserMessage::new(text, attachments, &secrets)).await?;
                message.wait_for_servers = wait_for_servers;
                Reply::Text(self.send(conversation, Some(message)).await?)
            }
            ComposeRequest::Resend { conversation, item, text } => {
                let mut message = UserMessage::stored(store, &conversation, item)?;
                if let Some(text) = text {
                    message.text = text;
                }
                self.send(Some(conversation), Some(message)).await?;
                Reply::Done
            }
            ComposeRequest::SentText { conversation, item } => {
                Reply::Text(UserMessage::stored(store, &conversation, item)?.text)
            }
            ComposeRequest::SentImage { conversation, item, position } => {
                let image = UserMessage::stored(store, &conversation, item)?.into_image(position as usize);
                attached(image.ok_or(ComposeError::NoSuchMessage)?)
            }
            ComposeRequest::AttachData { name, data } => {
                let secrets = self.secrets();
                attached(blocking(move || attachments::from_base64(name, &data, &secrets)).await?)
            }
            ComposeRequest::AttachProjectFile { path } => {
                let Some(folder) = self.shown_folder().await else {
                    return Err(ComposeError::AttachmentOutside { name: path }.into());
                };
                let secrets = self.secrets();
                attached(blocking(move || attachments::from_project_file(&folder, path, &secrets)).await?)
            }
            ComposeRequest::FindFiles { query } => Reply::Names(match self.shown_folder().await {
                Some(folder) => blocking(move || attachments::find_in_project(&folder, &query)).await?,
                None => Vec::new(),
            }),
            ComposeRequest::LoadUnsent { place } => {
                Reply::Compose(ComposeReply::Unsent(store.unsent(&place)?))
            }
            ComposeRequest::SaveUnsent { place, text, attachments } => {
                store.save_unsent(&place, &text, attachments.as_deref())?;
                Reply::Done
            }
            ComposeRequest::ContextLimit => {
                let models = self.models().await?;
                let settings = self.0.state.lock().settings.clone();
                Reply::Compose(ComposeReply::ContextLimit(models.context_tokens(&settings)))
            }
        })
    }

    /// Makes the item's branch the current one. It does nothing if the item is on the current branch.
    pub(crate) fn show_branch(&self, conversation: &str, item: ItemId) -> Result {
        if !self.0.store.is_aside(conversation, item)? {
            return Ok(());
        }
        if self.0.state.lock().turns.contains_key(conversation) {
            return Err(ComposeError::TurnRunning.into());
        }
        transcript::show_branch(&self.0.store, conversation, item)?;
        self.publish_branch(conversation);
        Ok(())
    }

    pub(crate) fn publish_branch(&self, conversation: &str) {
        let mut state = self.0.state.lock();
        if state.shown_conversation.as_deref() == Some(conversation) {
            self.publish_snapshot(&mut state);
        }
    }

    /// The model can read whatever its shell is given. So of `<home>/.env` the shell gets only the proxy
    /// variables, and only those that hold no user name, password or other secret.
    pub(crate) async fn shell_environment(&self) -> Environment {
        let (surroundings, secrets) = (self.surroundings().await, self.secrets());
        let proxies = surroundings.network_environment.iter().filter(|(name, value)| {
            PROXY_VARIABLES.iter().any(|proxy| name.eq_ignore_ascii_case(proxy))
                && !value.contains(['@', '?'])
                && secrets.find(value).is_empty()
        });
        proxies.chain(surroundings.environment.iter()).collect()
    }

    async fn shown_folder(&self) -> Option<PathBuf> {
        Some(self.shown().await.open.project.as_ref()?.folder().to_owned())
    }
}
