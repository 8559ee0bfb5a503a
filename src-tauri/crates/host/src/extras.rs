//! What servers offer beside tools, and their questions outside any turn.

use std::collections::BTreeSet;
use std::sync::Arc;

use berth_mcp::{Asker, CallOptions, Inquiry, Response, Services};
use berth_protocol::{Ask, ExtrasReply, ExtrasRequest, HostError, Library, QuestionId, Reply, Wish};
use futures::FutureExt;

use crate::project::{OpenProject, Ready};
use crate::{Host, Result};

impl Host {
    pub(crate) async fn extras_request(&self, request: ExtrasRequest) -> Result<Reply> {
        let ready = self.shown().await;
        let pool = &ready.pool;
        Ok(match request {
            ExtrasRequest::Libraries { server } => {
                let wanted = pool
                    .libraries()
                    .into_iter()
                    .filter(|(id, _)| server.as_ref().is_none_or(|one| one == id));
                Reply::Extras(ExtrasReply::Libraries(
                    wanted.map(|(id, all)| (id, Library::clone(&all))).collect(),
                ))
            }
            ExtrasRequest::ReadResource { server, uri } => {
                let id = ready.launch(&server)?.id();
                let fetched = pool.resource(id, &uri, CallOptions::default()).await;
                Reply::Output(berth_agent::show_fetched(pool, id, fetched, &self.secrets()).await?)
            }
            ExtrasRequest::GetPrompt { server, name, arguments } => {
                let id = ready.launch(&server)?.id();
                let fetched = pool.prompt(id, &name, arguments).await;
                Reply::Output(berth_agent::show_fetched(pool, id, fetched, &self.secrets()).await?)
            }
            ExtrasRequest::CompleteArgument { server, of, argument, arguments } => {
                // Suggestions are only a help. What went wrong is in the server's log.
                let values = pool.complete(ready.launch(&server)?.id(), of, &argument, arguments).await;
                let secrets = self.secrets();
                Reply::Names(
                    values.into_iter().flatten().filter(|value| secrets.find(value).is_empty()).collect(),
                )
            }
            ExtrasRequest::FollowResource { server, uri, follow } => {
                match pool.follow_resource(&server, uri, follow) {
                    Err(error) if follow => return Err(error.into()),
                    // A server that is gone follows nothing.
                    _ => Reply::Done,
                }
            }
            ExtrasRequest::OpenAskedLink { question } => {
                self.open_asked_link(question)?;
                Reply::Done
            }
            ExtrasRequest::DismissQuestion { question } => {
                self.close_question(question).ok_or(HostError::QuestionGone)?;
                Reply::Done
            }
        })
    }

    /// What a project's servers may ask for.
    pub(crate) fn services(&self, open: &OpenProject) -> Services {
        let host = self.clone();
        let ask = move |server: String, inquiry: Inquiry| host.clone().answer_server(server, inquiry).boxed();
        Services {
            asker: Some(Asker { place: String::new(), ask: Arc::new(ask) }),
            root: open.project.as_ref().map(|project| project.folder().to_owned()),
            closing: open.closed.clone(),
        }
    }

    /// Goes on with the project's conversations that were waiting for a task when Berth last ended.
    pub(crate) async fn continue_tasks(&self, ready: &Ready) -> Result {
        let (store, launches) = (&self.0.store, ready.loaded.launches());
        let mut reached = BTreeSet::new();
        for task in store.open_tasks()? {
            let launch = launches.iter().find(|launch| launch.fingerprint() == task.fingerprint);
            let is_here = store.get(&task.conversation).is_ok_and(|chat| chat.project == ready.open.key());
            // A turn gives up a task whose server is unapproved or out of reach, so that is left to the user.
            if let (Some(launch), true) = (launch, is_here)
                && ready.pool.ready(launch.id()).await.is_ok()
            {
                reached.insert(task.conversation);
            }
        }
        for conversation in reached {
            // The user may have gone on while the server was starting.
            let is_waiting = store.open_tasks()?.iter().any(|task| task.conversation == conversation);
            if is_waiting {
                self.send(Some(conversation), None).await?;
            }
        }
        Ok(())
    }

    async fn answer_server(self, server: String, inquiry: Inquiry) -> Response {
        if self.headless().is_some() {
            return Response::Decline;
        }
        let model = match inquiry {
            Inquiry::Sample { .. } => self.models_for_turn().await.ok().map(|(model, _)| model),
            _ => None,
        };
        let ask = |ask, real| self.ask(String::new(), ask, real);
        berth_agent::answer_server(server, inquiry, ask, model.as_ref(), &self.secrets()).await.0
    }

    fn open_asked_link(&self, id: QuestionId) -> Result {
        let ask = self.0.state.lock().questions.get(&id).map(|open| open.question.ask.clone());
        let Some(Ask::Server { wish: Wish::Link { .. }, .. }) = ask else {
            return Err(HostError::QuestionGone.into());
        };
        self.0.options.browser.open(self.real_arguments(id)?.as_str().unwrap_or_default());
        Ok(())
    }
}
