//! What an approval covers beyond the entry's text.
