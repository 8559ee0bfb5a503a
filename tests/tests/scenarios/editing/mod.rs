//! Adding, changing and importing servers.
