//! The turn's record. Each change is masked, then stored, then emitted, and only then acted on.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use berth_config::Secrets;
use berth_llm::{Answer, Message};
use berth_mcp::Pool;
use berth_platform::now_ms;
use berth_protocol::{
    AgentError, CallDetail, CallOutcome, CallView, ConversationId, Event, Item, ItemBody, ItemId, Problem,
    RunningCall, TurnEnd, TurnView, Usage,
};
use berth_store::{Entry, NewItem, Receipt, Store, StoredMessage};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::calls::Call;
use crate::history::NOTE_MARK;
use crate::limits::add_usage;
use crate::masking::Mask;
use crate::{Front, TurnControl, TurnSetup, UserMessage, transcript};

/// A command can print far faster than a window can paint.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) type Stored = StoredMessage<Message>;

/// What new items stand for.
#[derive(Clone, Copy)]
enum Place {
    Next,
    /// The messages up to this one, as their summary.
    Covering(ItemId),
    FromInbox(Receipt),
}

pub(crate) struct Journal {
    store: Store,
    pub conversation: ConversationId,
    pub trace_id: String,
    pub front: Arc<dyn Front>,
    control: TurnControl,
    pool: Pool,
    secrets: Mutex<Secrets>,
    view: Mutex<TurnView>,
    progressed: Notify,
}

impl Journal {
    pub fn new(setup: &TurnSetup) -> Self {
        let mut secrets = setup.secrets.clone();
        for model in setup.classifier.iter().chain([&setup.model]) {
            secrets = secrets.merge(&model.secrets());
        }
        let view = TurnView {
            conversation: setup.conversation.id.clone(),
            project: setup.conversation.project.clone(),
            max_steps: setup.settings.limits.steps,
            ..TurnView::default()
        };
        let journal = Self {
            store: setup.store.clone(),
            conversation: setup.conversation.id.clone(),
            trace_id: uuid::Uuid::now_v7().simple().to_string(),
            front: setup.front.clone(),
            control: setup.control.clone(),
            pool: setup.pool.clone(),
            secrets: Mutex::new(secrets),
            view: Mutex::new(view),
            progressed: Notify::new(),
        };
        journal.learn_secrets();
        journal
    }

    pub fn secrets(&self) -> Secrets {
        self.secrets.lock().clone()
    }

    /// A start or a call may have brought a new token.
    pub fn learn_secrets(&self) {
        let mut secrets = self.secrets.lock();
        *secrets = secrets.merge(&self.pool.secrets());
    }

    /// The model gets the text as it was typed.
    pub fn add_user(&self, message: UserMessage) -> Result<Stored, AgentError> {
        let place = message.receipt.map_or(Place::Next, Place::FromInbox);
        let (body, message) = message.into_forms();
        self.add(Some(body), message, place)
    }

    /// Begins a new branch with this message, in place of an earlier one.
    pub fn replace_user(&self, replaced: ItemId, message: UserMessage) -> Result<(), AgentError> {
        let (body, message) = message.into_forms();
        let body = body.masked(&self.secrets());
        let entry = Entry { body: Some(&body), message: Some(encode(&message)), detail: None };
        let items = [NewItem { entry, covers_to: None }];
        self.store.show_branch(&self.conversation, replaced)?;
        self.store.append_instead(&self.conversation, replaced, &self.trace_id, now_ms(), &items)?;
        self.front.branch_changed();
        Ok(())
    }

    /// A remark of Berth's own, which only the model sees.
    pub fn add_note(&self, text: String) -> Result<Stored, AgentError> {
        self.add(None, Message::user(format!("{NOTE_MARK}{text}")), Place::Next)
    }

    pub fn add_summary(
        &self,
        text: String,
        message: Message,
        covers_to: ItemId,
    ) -> Result<Stored, AgentError> {
        let stored = self.add(Some(ItemBody::Summary { text }), message, Place::Covering(covers_to))?;
        Ok(Stored { item: covers_to, ..stored })
    }

    /// Stores the answer together with its calls, and gives each call its item.
    pub fn add_answer(
        &self,
        answer: Answer,
        took: Duration,
        calls: &mut [Call],
    ) -> Result<Stored, AgentError> {
        let secrets = self.secrets();
        self.count(&answer.usage);
        let body = ItemBody::Assistant {
            text: answer.text.clone(),
            reasoning: answer.reasoning.clone(),
            model: answer.model.clone(),
            usage: answer.usage,
            duration_ms: took.as_millis() as u64,
        }
        .masked(&secrets);
        let message = Message::Assistant(answer);
        let opened: Vec<(ItemBody, CallDetail)> = calls
            .iter()
            .map(|call| (ItemBody::Call(call.view(CallOutcome::Open, &secrets)), call.detail(&secrets)))
            .collect();

        let mut entries = vec![Entry { body: Some(&body), message: Some(encode(&message)), detail: None }];
        entries.extend(opened.iter().map(|(body, detail)| Entry {
            body: Some(body),
            message: None,
            detail: Some(detail),
        }));
        let (items, at_ms) = self.append(entries, Place::Next)?;
        for (call, item) in calls.iter_mut().zip(&items[1..]) {
            (call.item, call.at_ms) = (*item, at_ms);
        }
        Ok(Stored { item: items[0], message })
    }

    /// `view` and `detail` are already masked.
    pub fn update_call(
        &self,
        call: &Call,
        view: CallView,
        detail: Option<&CallDetail>,
        result: Option<&Message>,
    ) -> Result<(), AgentError> {
        let body = ItemBody::Call(view);
        self.store.update(call.item, &Entry { body: Some(&body), message: result.map(encode), detail })?;
        self.emit_item(Item { id: call.item, turn: self.trace_id.clone(), at_ms: call.at_ms, body });
        Ok(())
    }

    pub fn end(&self, end: TurnEnd) -> TurnEnd {
        self.control.close();
        let end = end.masked(&self.secrets());
        let Err(error) = self.store_end(&end) else { return end };
        // It cannot be stored, but the user must still see why the turn is over.
        let end = TurnEnd::Failed { problem: error.into() };
        let body = ItemBody::End { end: end.clone(), usage: self.usage() };
        let last =
            self.store.page(&self.conversation, None, 1).ok().and_then(|page| Some(page.items.last()?.id));
        let id = last.map_or(u32::MAX.into(), |id| id + 1);
        self.emit_item(Item { id, turn: self.trace_id.clone(), at_ms: now_ms(), body });
        end
    }

    fn store_end(&self, end: &TurnEnd) -> Result<(), AgentError> {
        if matches!(end, TurnEnd::Failed { .. }) {
            transcript::close_open_calls(&self.store, &self.conversation)?
                .into_iter()
                .for_each(|item| self.emit_item(item));
        }
        // What the user typed is kept, although this turn will not answer it.
        for message in self.control.take() {
            self.add_user(message)?;
        }
        let body = ItemBody::End { end: end.clone(), usage: self.usage() };
        self.append(vec![Entry { body: Some(&body), ..Entry::default() }], Place::Next).map(drop)
    }

    fn add(&self, body: Option<ItemBody>, message: Message, place: Place) -> Result<Stored, AgentError> {
        let body = body.masked(&self.secrets());
        let entry = Entry { body: body.as_ref(), message: Some(encode(&message)), detail: None };
        Ok(Stored { item: self.append(vec![entry], place)?.0[0], message })
    }

    fn append(&self, entries: Vec<Entry>, place: Place) -> Result<(Vec<ItemId>, u64), AgentError> {
        let at_ms = now_ms();
        let covers_to = if let Place::Covering(item) = place { Some(item) } else { None };
        let items: Vec<NewItem> = entries.into_iter().map(|entry| NewItem { entry, covers_to }).collect();
        let (store, conversation, turn) = (&self.store, &self.conversation, &self.trace_id);
        let ids = match place {
            Place::FromInbox(receipt) => store.append_accepted(receipt, conversation, turn, at_ms, &items)?,
            _ => store.append(conversation, turn, at_ms, &items)?,
        };
        for (id, item) in ids.iter().zip(items) {
            if let Some(body) = item.entry.body {
                self.emit_item(Item { id: *id, turn: self.trace_id.clone(), at_ms, body: body.clone() });
            }
        }
        Ok((ids, at_ms))
    }

    pub fn emit_item(&self, item: Item) {
        self.front.emit(Event::Item { conversation: self.conversation.clone(), item: Box::new(item) });
    }

    pub fn step(&self) -> u32 {
        self.view.lock().step
    }

    pub fn usage(&self) -> Usage {
        self.view.lock().usage
    }

    pub fn count(&self, usage: &Usage) {
        add_usage(&mut self.view.lock().usage, usage);
    }

    pub fn begin_step(&self) {
        self.learn_secrets();
        self.show(|view| view.step += 1);
    }

    /// Changes the view of the turn, and emits it.
    pub fn show(&self, change: impl FnOnce(&mut TurnView)) {
        let secrets = self.secrets();
        let mut view = self.view.lock();
        change(&mut view);
        view.queued = self.control.queued().masked(&secrets);
        let turn = view.clone();
        drop(view);
        self.front.emit(Event::Turn { turn });
    }

    pub fn set_waiting(&self, reason: Option<AgentError>) {
        let reason = reason.map(Problem::from).masked(&self.secrets());
        self.show(|view| view.waiting = reason);
    }

    /// Says what the turn is waiting for, unless the work is done at once.
    pub async fn waiting<T>(&self, reason: AgentError, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        if let std::task::Poll::Ready(done) = futures::poll!(&mut work) {
            return done;
        }
        self.set_waiting(Some(reason));
        let done = work.await;
        self.set_waiting(None);
        done
    }

    /// `progress` is already masked.
    pub fn report(&self, progress: RunningCall) {
        if let Some(running) = self.view.lock().running.iter_mut().find(|call| call.item == progress.item) {
            *running = progress;
            self.progressed.notify_one();
        }
    }

    /// Emits the changes that come from outside the loop: progress, and messages that wait to join.
    pub async fn relay_changes<T>(&self) -> T {
        loop {
            tokio::select! {
                () = self.control.arrival() => {}
                () = self.progressed.notified() => {}
            }
            self.show(|_| {});
            tokio::time::sleep(PROGRESS_INTERVAL).await;
        }
    }
}

pub(crate) fn encode(message: &Message) -> String {
    serde_json::to_string(message).expect("a message is plain data with text keys")
}
