//! HTTP clients with the user's proxy and certificates.
