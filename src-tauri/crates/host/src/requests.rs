//! Sends each request to the method that serves it.

use std::path::Path;

use berth_agent::transcript;
use berth_protocol::{HostError, Reply, Request};

use crate::{Host, Result};

impl Host {
    pub async fn request(&self, request: Request) -> Result<Reply> {
        if self.0.tasks.is_closed() {
            return Err(HostError::Closing.into());
        }
        let store = &self.0.store;
        match request {
            Request::Changes(request) => return self.changes_request(request).await,
            Request::Compose(request) => return self.compose_request(request).await,
            Request::Editing(request) => return self.editing_request(request).await,
            Request::Extras(request) => return self.extras_request(request).await,
            Request::History(request) => return self.history_request(request).await,
            Request::Pin(request) => return self.pins_request(request).await,

            Request::SavedTrust => return Ok(Reply::SavedTrust(berth_config::saved_trust(&self.0.home)?)),
            Request::Tools { server } => return Ok(Reply::Tools(self.tools(&server).await?)),
            Request::SearchTools { query, limit } => {
                return Ok(Reply::Hits(self.search_tools(&query, limit).await));
            }
            Request::RunTool { server, tool, arguments } => {
                return Ok(Reply::Output(self.run_tool(&server, &tool, arguments).await?));
            }
            Request::ServerLog { server } => return Ok(Reply::Log(self.server_log(&server).await?)),
            Request::EarlierItems { conversation, before } => {
                return Ok(Reply::Page(transcript::page(
                    store,
                    &conversation,
                    Some(before),
                    &self.secrets(),
                )?));
            }
            Request::SendMessage { conversation, text } => {
                return Ok(Reply::Text(self.send(conversation, Some(text.into())).await?));
            }
            Request::CallArguments { question } => return Ok(Reply::Json(self.real_arguments(question)?)),
            Request::CallDetail { conversation, item } => {
                return Ok(Reply::CallDetail(transcript::call_detail(
                    store,
                    &conversation,
                    item,
                    &self.secrets(),
                )?));
            }
            Request::Export { conversation, format } => {
                return Ok(Reply::Text(self.export(&conversation, format)?));
            }
            Request::ListModels { provider } => {
                return Ok(Reply::Names(self.models().await?.list(&provider).await?));
            }
            Request::FindLocalProviders => {
                return Ok(Reply::LocalProviders(self.models().await?.find_local().await));
            }

            Request::OpenProject { folder } => self.open(folder.as_deref().map(Path::new), None).await?,
            Request::CloseProject => self.close_shown().await?,
            Request::AnswerTrust { folder, answer } => self.answer_trust(folder, answer).await?,
            Request::ReviewTrust => self.review_trust().await,
            Request::Revoke { server } => self.revoke(server).await?,
            Request::ForgetApproval { approval } => {
                self.edit_home(move |home| berth_config::forget_approval(home, &approval)).await?;
            }
            Request::ForgetDenial { name } => {
                self.edit_home(move |home| berth_config::forget_denial(home, &name)).await?;
            }
            Request::RestartServer { server } => self.restart(&server).await?,
            Request::SetVariable { server, name, value } => self.set_variable(server, name, value).await?,
            Request::WarmUp => self.shown().await.pool.warm_up(),

            Request::SignIn { server, method } => self.sign_in(&server, method).await?,
            Request::PasteRedirect { server, url } => self.paste_redirect(server, &url).await?,
            Request::CancelSignIn { server } => self.cancel_sign_in(&server).await?,
            Request::SignOut { server } => self.sign_out(&server).await?,

            Request::OpenConversation { conversation } => self.open_conversation(conversation)?,
            Request::Continue { conversation } => drop(self.send(Some(conversation), None).await?),
            Request::Stop { conversation } => self.stop(&conversation),
            Request::Answer { question, answer } => self.answer(question, answer)?,

            Request::AddRule { rule } => self.add_rule(rule).await?,
            Request::RemoveRule { id } => {
                store.remove_rule(id)?;
                self.publish_rules()?;
            }
            Request::SaveSettings { settings } => {
                self.edit_home(move |home| berth_config::save_settings(home, &settings)).await?;
            }
            Request::SaveProvider { provider } => self.save_provider(provider).await?,
            Request::ForgetKey { provider } => self.forget_key(provider).await?,
            Request::TestModel { provider, model } => self.models().await?.test(&provider, &model).await?,
            Request::ChooseModel { model } => self.choose_model(model).await?,
            Request::ImportModel { base_url, accept } => self.import_model(base_url, accept).await?,
        }
        Ok(Reply::Done)
    }
}
