//! Calls that outlive Berth. A task's id is stored while it runs, and the next turn picks up what is left.

use berth_llm::{Finish, Message, ToolCall};
use berth_mcp::TaskKeeper;
use berth_protocol::{AgentError, CallOutcome, ExtrasError, Item, ItemBody, ItemId, RunningCall};
use berth_store::OpenTask;
use futures::future::join_all;

use crate::calls::{Call, Failure};
use crate::tool::Tool;
use crate::turn::Turn;

impl Turn {
    pub(crate) fn task_keeper(&self, item: ItemId, server: &str) -> Option<TaskKeeper> {
        let (store, launch) = (self.setup.store.clone(), self.server(server)?.launch);
        Some(Box::new(move |task| {
            let kept = match task {
                Some(id) => store.keep_task(item, launch.fingerprint(), id),
                None => store.forget_task(item),
            };
            // The call goes on all the same. It only would not survive a restart.
            kept.unwrap_or_else(|error| tracing::warn!("Could not store a task. {error}"));
        }))
    }

    pub(crate) fn open_tasks(&self) -> Result<Vec<OpenTask>, AgentError> {
        let mut tasks = self.setup.store.open_tasks()?;
        tasks.retain(|task| task.conversation == self.journal.conversation);
        Ok(tasks)
    }

    /// Waits for this conversation's open tasks, and stores their results. False if it has none.
    pub(crate) async fn pick_up_tasks(&self) -> Result<bool, AgentError> {
        let tasks = self.open_tasks()?;
        for picked in join_all(tasks.iter().map(|task| self.pick_up(task))).await {
            picked?;
        }
        Ok(!tasks.is_empty())
    }

    async fn pick_up(&self, task: &OpenTask) -> Result<(), AgentError> {
        let (store, item) = (&self.setup.store, task.item);
        let stored = store.page(&task.conversation, Some(item + 1), 1)?.items.pop();
        let (Some(Item { at_ms, body: ItemBody::Call(view), .. }), Some(Message::ToolResult { call_id, .. })) =
            (stored, store.message(&task.conversation, item)?)
        else {
            return store.forget_task(item);
        };
        let arguments =
            store.detail(&task.conversation, item)?.map(|detail| detail.arguments).unwrap_or_default();
        let proposed = ToolCall { id: call_id, name: view.tool.clone(), arguments: arguments.to_string() };
        let mut call = Call::new(self, &proposed, Finish::Complete);
        let id = view.server.unwrap_or_default();
        // A task's id goes only to the server that made it.
        let server = self.server(&id).filter(|server| server.launch.fingerprint() == task.fingerprint);
        let tools = server.iter().flat_map(|server| &server.tools);
        call.tool =
            tools.filter(|tool| tool.name == view.tool).map(|tool| Tool::Server(tool.clone())).next_back();
        (call.item, call.at_ms, call.allowed_by) = (item, at_ms, view.allowed_by);

        let ran = if server.is_some() {
            self.journal.update_call(
                &call,
                call.view(CallOutcome::Open, &self.journal.secrets()),
                None,
                None,
            )?;
            self.journal.show(|view| view.running.push(RunningCall { item, ..RunningCall::default() }));
            let resumed = self.setup.pool.resume_task(&id, &task.id, self.call_options(item, &id)).await;
            self.journal.show(|view| view.running.retain(|running| running.item != item));
            let has_view = matches!(&call.tool, Some(Tool::Server(tool)) if tool.view.is_some());
            self.take_result(&id, resumed, has_view).await
        } else {
            Err(Failure::new(CallOutcome::Unknown, ExtrasError::TaskServerGone { server: id }))
        };
        // Once the turn moves on, a late result would have no place in the conversation.
        if !ran.as_ref().is_err_and(|failure| failure.outcome == CallOutcome::Interrupted) {
            store.forget_task(item)?;
        }
        self.close_call(&mut call, ran).await.map(drop)
    }
}
