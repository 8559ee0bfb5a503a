//! Masks secrets in whatever leaves the crate.

use berth_config::Secrets;
use berth_llm::ToolSpec;
use berth_protocol::{
    AllowedBy, CallDetail, CallView, FileChange, Item, ItemBody, OutputPart, Problem, ToolOutput, TurnEnd,
};
use serde_json::Value;

const MAX_WORD_BYTES: usize = 12;

pub(crate) trait Mask: Sized {
    fn mask(&mut self, secrets: &Secrets);

    fn masked(mut self, secrets: &Secrets) -> Self {
        if !secrets.is_empty() {
            self.mask(secrets);
        }
        self
    }
}

impl Mask for String {
    fn mask(&mut self, secrets: &Secrets) {
        if let std::borrow::Cow::Owned(masked) = secrets.mask(self) {
            *self = masked;
        }
    }
}

impl Mask for Value {
    fn mask(&mut self, secrets: &Secrets) {
        *self = secrets.mask_json(self);
    }
}

impl<T: Mask> Mask for Option<T> {
    fn mask(&mut self, secrets: &Secrets) {
        self.iter_mut().for_each(|inner| inner.mask(secrets));
    }
}

impl<T: Mask> Mask for Vec<T> {
    fn mask(&mut self, secrets: &Secrets) {
        self.iter_mut().for_each(|inner| inner.mask(secrets));
    }
}

impl Mask for Problem {
    fn mask(&mut self, secrets: &Secrets) {
        self.message.mask(secrets);
        self.params.values_mut().for_each(|value| value.mask(secrets));
    }
}

impl Mask for TurnEnd {
    fn mask(&mut self, secrets: &Secrets) {
        if let Self::Limit { problem } | Self::Failed { problem } = self {
            problem.mask(secrets);
        }
    }
}

impl Mask for AllowedBy {
    fn mask(&mut self, secrets: &Secrets) {
        if let Self::Classifier { reason } = self {
            reason.mask(secrets);
        }
    }
}

impl Mask for Item {
    fn mask(&mut self, secrets: &Secrets) {
        self.body.mask(secrets);
    }
}

impl Mask for ItemBody {
    fn mask(&mut self, secrets: &Secrets) {
        match self {
            Self::User { text, attachments } => {
                text.mask(secrets);
                attachments.iter_mut().for_each(|attachment| attachment.name.mask(secrets));
            }
            Self::Summary { text } => text.mask(secrets),
            Self::Assistant { text, reasoning, .. } => {
                [text, reasoning].into_iter().for_each(|text| text.mask(secrets))
            }
            Self::Call(CallView { tool, title, summary, allowed_by, problem, .. }) => {
                [tool, title, summary].into_iter().for_each(|text| text.mask(secrets));
                allowed_by.mask(secrets);
                problem.mask(secrets);
            }
            Self::End { end, .. } => end.mask(secrets),
        }
    }
}

impl Mask for FileChange {
    fn mask(&mut self, secrets: &Secrets) {
        self.path.mask(secrets);
        self.diff.iter_mut().for_each(|line| line.text.mask(secrets));
        // A secret of several lines is in no single line.
        let lines: Vec<&str> = self.diff.iter().map(|line| line.text.as_str()).collect();
        if !secrets.find(&lines.join("\n")).is_empty() {
            self.diff.clear();
        }
    }
}

impl Mask for CallDetail {
    fn mask(&mut self, secrets: &Secrets) {
        self.arguments.mask(secrets);
        self.change.mask(secrets);
        self.for_view.mask(secrets);
        for part in self.output.iter_mut().flat_map(|ToolOutput { parts, .. }| parts) {
            match part {
                OutputPart::Text { text, .. } => text.mask(secrets),
                OutputPart::Json { value } => value.mask(secrets),
                OutputPart::Image { .. } => {}
            }
        }
    }
}

impl Mask for ToolSpec {
    fn mask(&mut self, secrets: &Secrets) {
        self.description.mask(secrets);
        self.schema.mask(secrets);
    }
}

/// How much of a stream's end is held back, in case it is the start of a secret.
#[derive(Clone, Copy)]
pub(crate) enum Hold {
    /// The last run of ASCII, unless it reads as an ordinary word.
    Token,
    Line,
    Everything,
}

/// Masks text that arrives in pieces, which may cut a secret anywhere.
pub(crate) struct StreamMask {
    secrets: Secrets,
    hold: Hold,
    held: String,
    /// How much of `held` has been let through as an ordinary word.
    passed: usize,
}

impl StreamMask {
    pub fn new(secrets: Secrets, hold: Hold) -> Self {
        Self { secrets, hold, held: String::new(), passed: 0 }
    }

    /// Gives the text that is now safe to show.
    pub fn push(&mut self, piece: &str) -> String {
        if self.secrets.is_empty() {
            return piece.to_owned();
        }
        let closed = match self.hold {
            Hold::Token => piece.trim_end_matches(|letter: char| letter.is_ascii_graphic()).len(),
            Hold::Line => piece.trim_end_matches(|letter| letter != '\n' && letter != '\r').len(),
            Hold::Everything => 0,
        };
        let (closed, open) = piece.split_at(closed);
        self.held += closed;
        let mut safe = if closed.is_empty() { String::new() } else { self.finish() };
        self.held += open;
        if matches!(self.hold, Hold::Token) && self.holds_ordinary_word() {
            safe += &self.held[self.passed..];
            self.passed = self.held.len();
        }
        safe
    }

    pub fn finish(&mut self) -> String {
        let (held, passed) = (std::mem::take(&mut self.held), std::mem::take(&mut self.passed));
        let masked = self.secrets.mask(&held);
        let shown =
            masked.bytes().zip(held.bytes()).take(passed).take_while(|(one, other)| one == other).count();
        masked[shown..].to_owned()
    }

    fn holds_ordinary_word(&self) -> bool {
        self.held.len() <= MAX_WORD_BYTES
            && self
                .held
                .trim_end_matches(['.', ',', ':', '!', '?'])
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic())
            && self.secrets.find(&self.held).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn streamed(text: &str, size: usize, hold: Hold) -> String {
        let secrets = Secrets::default().with("KEY", "9f-secret-0123456789");
        let (mut mask, letters) = (StreamMask::new(secrets, hold), text.chars().collect::<Vec<_>>());
        let shown: String =
            letters.chunks(size).map(|piece| mask.push(&piece.iter().collect::<String>())).collect();
        shown + &mask.finish()
    }

    #[test]
    fn a_secret_is_masked_wherever_the_stream_cuts_it() {
        let text = "The key: 9f-secret-0123456789.\n密钥是9f-secret-0123456789，url?k=9f-secret-0123456789";
        for hold in [Hold::Token, Hold::Line, Hold::Everything] {
            for size in 1..40 {
                assert_eq!(streamed(text, size, hold), "The key: ********.\n密钥是********，url?k=********");
            }
        }
    }

    #[test]
    fn ordinary_words_are_not_held_back() {
        let mut mask = StreamMask::new(Secrets::default().with("KEY", "9f-secret-0123456789"), Hold::Token);
        for piece in ["Hel", "lo there.", " 你好"] {
            assert_eq!(mask.push(piece), piece);
        }
    }
}
