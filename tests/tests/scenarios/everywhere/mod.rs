//! What holds on every screen: keyboard, screen readers, languages and hostile text.

mod audit;
mod hostile_text;
mod keyboard;
mod pictures;
mod waiting;
