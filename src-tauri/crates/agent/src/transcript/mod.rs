//! A stored conversation as the user reads it.
//!
//! Items were masked when they were stored. They are masked again here, for the secrets learnt since.

mod export;
mod recovery;

use berth_config::Secrets;
use berth_protocol::{AgentError, CallDetail, ItemId, Page};
use berth_store::Store;

pub use export::export;
pub(crate) use recovery::{close_open_calls, recover};

use crate::masking::Mask;
use crate::output::{clip, one_line};

const PAGE_ITEMS: usize = 100;
const TITLE_BYTES: usize = 96;

/// The title of a conversation that begins with this message.
pub fn title(text: &str, secrets: &Secrets) -> String {
    clip(&one_line(&secrets.mask(text)), TITLE_BYTES).into_owned()
}

/// The newest items, or those before a given one. A turn whose process died is closed first.
pub fn page(
    store: &Store,
    conversation: &str,
    before: Option<ItemId>,
    secrets: &Secrets,
) -> Result<Page, AgentError> {
    if before.is_none() {
        recovery::recover_if_abandoned(store, conversation)?;
    }
    let page = store.page(conversation, before, PAGE_ITEMS)?;
    Ok(Page { items: page.items.masked(secrets), ..page })
}

/// Makes the item's branch the current one. A turn whose process died is closed first, on its own branch.
pub fn show_branch(store: &Store, conversation: &str, item: ItemId) -> Result<(), AgentError> {
    let _claim = store.claim(conversation)?;
    recover(store, conversation)?;
    store.show_branch(conversation, item)
}

pub fn call_detail(
    store: &Store,
    conversation: &str,
    item: ItemId,
    secrets: &Secrets,
) -> Result<CallDetail, AgentError> {
    Ok(store.detail(conversation, item)?.ok_or(AgentError::NoSuchCall { item })?.masked(secrets))
}
