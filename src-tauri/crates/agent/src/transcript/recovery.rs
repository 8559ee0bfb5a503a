//! Closes a turn whose process died, so that the conversation opens whole and can go on.

use berth_llm::{Message, Part};
use berth_platform::now_ms;
use berth_protocol::{AgentError, CallOutcome, Item, ItemBody, TurnEnd, Usage};
use berth_store::{Entry, NewItem, Store};

use crate::journal::encode;
use crate::limits::add_usage;

/// Leaves the conversation alone while a live process holds it.
pub(super) fn recover_if_abandoned(store: &Store, conversation: &str) -> Result<(), AgentError> {
    if unfinished(store, conversation)?.is_none() && !store.has_inbox(conversation)? {
        return Ok(());
    }
    match store.claim(conversation) {
        Ok(_claim) => recover(store, conversation).map(drop),
        Err(AgentError::ConversationBusy) => Ok(()),
        Err(error) => Err(error),
    }
}

/// The caller holds the claim. Gives the items that changed.
pub(crate) fn recover(store: &Store, conversation: &str) -> Result<Vec<Item>, AgentError> {
    let Some(turn) = unfinished(store, conversation)? else { return Ok(Vec::new()) };
    let mut changed = close_open_calls(store, conversation)?;
    let mut total = Usage::default();
    for item in latest_until(store, conversation, |item| item.turn != turn)? {
        match item.body {
            ItemBody::Assistant { usage, .. } if item.turn == turn => add_usage(&mut total, &usage),
            _ => {}
        }
    }
    let (body, at_ms) = (ItemBody::End { end: TurnEnd::Interrupted, usage: total }, now_ms());
    let end = NewItem { entry: Entry { body: Some(&body), ..Entry::default() }, covers_to: None };
    let id = store.append(conversation, &turn, at_ms, &[end])?[0];
    changed.push(Item { id, turn, at_ms, body });
    Ok(changed)
}

/// Only the last step can have open calls. Their items follow its answer in the order of its calls.
pub(crate) fn close_open_calls(store: &Store, conversation: &str) -> Result<Vec<Item>, AgentError> {
    let is_boundary = |item: &Item| matches!(item.body, ItemBody::Assistant { .. } | ItemBody::End { .. });
    let mut items = latest_until(store, conversation, is_boundary)?.into_iter().rev();
    let Some(first) = items.next() else { return Ok(Vec::new()) };
    let Some(Message::Assistant(answer)) = store.message(conversation, first.id)? else {
        return Ok(Vec::new());
    };

    let mut closed = Vec::new();
    for (mut item, call) in items.zip(answer.calls) {
        let ItemBody::Call(view) = &mut item.body else { continue };
        if view.outcome == CallOutcome::Open {
            let cause = if view.allowed_by.is_some() {
                AgentError::CallInterrupted
            } else {
                AgentError::CallInterruptedEarly
            };
            let result = Message::ToolResult {
                call_id: call.id,
                parts: vec![Part::text(cause.to_string())],
                is_error: true,
            };
            (view.outcome, view.problem) = (CallOutcome::Interrupted, Some(cause.into()));
            store.update(
                item.id,
                &Entry { body: Some(&item.body), message: Some(encode(&result)), detail: None },
            )?;
            closed.push(item);
        }
    }
    Ok(closed)
}

/// The trace id of the last turn, if it has no end.
fn unfinished(store: &Store, conversation: &str) -> Result<Option<String>, AgentError> {
    let last = store.page(conversation, None, 1)?.items.pop();
    Ok(last.filter(|item| !matches!(item.body, ItemBody::End { .. })).map(|item| item.turn))
}

/// Newest first, up to and including the first item that `is_last` picks.
fn latest_until(
    store: &Store,
    conversation: &str,
    is_last: impl Fn(&Item) -> bool,
) -> Result<Vec<Item>, AgentError> {
    let mut items: Vec<Item> = Vec::new();
    loop {
        let page = store.page(conversation, items.last().map(|item| item.id), 32)?;
        for item in page.items.into_iter().rev() {
            let done = is_last(&item);
            items.push(item);
            if done {
                return Ok(items);
            }
        }
        if !page.has_earlier {
            return Ok(items);
        }
    }
}
