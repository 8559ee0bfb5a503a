//! The chat: writing a message, reading the answer, and branching.

mod branches;
mod guards;
mod reading;
mod writing;

use berth_tests::model::Seen;

const PICTURE: &[u8] = include_bytes!("../../../../icons/128x128.png");

fn texts(request: &Seen) -> Vec<&str> {
    request.messages.iter().map(|message| message.text.as_str()).collect()
}
