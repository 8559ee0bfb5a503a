//! What holds on every screen: keyboard, screen readers, languages and hostile text.
