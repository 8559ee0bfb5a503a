//! The operating system's keychain. Calls block, and may wait for the user to unlock it.

use keyring::{Entry, Error};

const SERVICE: &str = "Berth";

#[derive(Debug, thiserror::Error)]
pub enum KeychainError {
    /// This system has none, as on a server or under WSL.
    #[error("{0}")]
    Missing(String),
    /// There is one, but it is locked or would not answer. What it holds must not be written off.
    #[error("{0}")]
    Locked(String),
}

pub fn read(account: &str) -> Result<Option<String>, KeychainError> {
    match entry(account)?.get_password() {
        Ok(secret) => Ok(Some(secret)),
        Err(Error::NoEntry) => Ok(None),
        Err(error) => Err(KeychainError::Locked(error.to_string())),
    }
}

/// Windows keeps at most 1,280 characters.
pub fn write(account: &str, secret: &str) -> Result<(), KeychainError> {
    entry(account)?.set_password(secret).map_err(|error| KeychainError::Locked(error.to_string()))
}

fn entry(account: &str) -> Result<Entry, KeychainError> {
    Entry::store_status().as_ref().map_err(|error| KeychainError::Missing(error.to_string()))?;
    Entry::new(SERVICE, account).map_err(|error| KeychainError::Locked(error.to_string()))
}
