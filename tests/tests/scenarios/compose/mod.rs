//! Writing a message: drafts, attachments and branches.
