//! Secrets at rest. The keychain holds one key, as Windows allows only small entries, and files hold what it seals.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use berth_platform::keychain::{self, KeychainError};
use berth_protocol::{ConfigError, TokenStore};
use chacha20poly1305::aead::{Aead, Generate, KeyInit};
use chacha20poly1305::{ChaCha20Poly1305, Key, Nonce};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use crate::fingerprint::hash;
use crate::home::Home;
use crate::text::{read_record, remove_file, write_record};

/// Cheap to make and to clone. It reaches for the keychain only to seal something or to open something sealed.
#[derive(Clone)]
pub struct Vault {
    home: Home,
    store: Arc<Mutex<TokenStore>>,
    keychain: Arc<dyn Keychain>,
    cipher: Arc<Mutex<Option<ChaCha20Poly1305>>>,
}

pub(crate) trait Keychain: Send + Sync {
    fn read(&self, account: &str) -> Result<Option<String>, KeychainError>;
    fn write(&self, account: &str, secret: &str) -> Result<(), KeychainError>;
}

struct SystemKeychain;

impl Keychain for SystemKeychain {
    fn read(&self, account: &str) -> Result<Option<String>, KeychainError> {
        keychain::read(account)
    }

    fn write(&self, account: &str, secret: &str) -> Result<(), KeychainError> {
        keychain::write(account, secret)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stored {
    /// In hexadecimal.
    Sealed(String),
    Plain(String),
}

impl Vault {
    /// `store` says where new secrets go. Those already stored are read from wherever they are.
    pub fn new(home: &Home, store: TokenStore) -> Self {
        Self::with_keychain(home, store, Arc::new(SystemKeychain))
    }

    pub(crate) fn with_keychain(home: &Home, store: TokenStore, keychain: Arc<dyn Keychain>) -> Self {
        Self { home: home.clone(), store: Arc::new(Mutex::new(store)), keychain, cipher: Arc::default() }
    }

    /// It holds for all clones.
    pub fn store_new_secrets_in(&self, store: TokenStore) {
        *self.store.lock() = store;
    }

    pub fn get(&self, name: &str) -> Result<Option<SecretString>, ConfigError> {
        Ok(match read_record(&self.path(name))? {
            None => None,
            Some(Stored::Plain(secret)) => Some(secret.into()),
            Some(Stored::Sealed(sealed)) => {
                let bytes = self.open(&hex::decode(sealed).map_err(|_| ConfigError::VaultUnreadable)?)?;
                Some(String::from_utf8(bytes).map_err(|_| ConfigError::VaultUnreadable)?.into())
            }
        })
    }

    /// Needs no keychain. A damaged record counts as stored, so that `get` is asked and says what is wrong.
    pub fn stored_in(&self, name: &str) -> Option<TokenStore> {
        read_record(&self.path(name)).transpose().map(|stored| match stored {
            Ok(Stored::Sealed(_)) => TokenStore::Keychain,
            Ok(Stored::Plain(_)) | Err(_) => TokenStore::File,
        })
    }

    pub fn set(&self, name: &str, secret: &SecretString) -> Result<TokenStore, ConfigError> {
        let (stored, store) = match self.seal(secret.expose_secret().as_bytes())? {
            Some(sealed) => (Stored::Sealed(hex::encode(sealed)), TokenStore::Keychain),
            None => (Stored::Plain(secret.expose_secret().to_owned()), TokenStore::File),
        };
        write_record(&self.path(name), &stored).map(|()| store)
    }

    pub fn remove(&self, name: &str) -> Result<(), ConfigError> {
        remove_file(&self.path(name))
    }

    /// `None` if secrets go to files: by the user's choice, or because there is no keychain.
    pub fn seal(&self, plain: &[u8]) -> Result<Option<Vec<u8>>, ConfigError> {
        if *self.store.lock() == TokenStore::File {
            return Ok(None);
        }
        let cipher = match self.cipher(Self::read_or_make_key) {
            Err(ConfigError::KeychainUnreachable) => return Ok(None),
            other => other?,
        };
        let nonce = Nonce::generate();
        let sealed = cipher.encrypt(&nonce, plain).expect("it fails only past 256 GiB");
        Ok(Some([&nonce[..], &sealed].concat()))
    }

    pub fn open(&self, sealed: &[u8]) -> Result<Vec<u8>, ConfigError> {
        let (nonce, sealed) = sealed.split_first_chunk::<12>().ok_or(ConfigError::VaultUnreadable)?;
        let cipher = self.cipher(|vault| vault.read_key()?.ok_or(ConfigError::VaultUnreadable))?;
        cipher.decrypt(&Nonce::from(*nonce), sealed).map_err(|_| ConfigError::VaultUnreadable)
    }

    /// Only success is remembered, so a call after the keychain is unlocked works.
    fn cipher(
        &self,
        key: impl FnOnce(&Self) -> Result<Key, ConfigError>,
    ) -> Result<ChaCha20Poly1305, ConfigError> {
        let mut known = self.cipher.lock();
        if let Some(cipher) = &*known {
            return Ok(cipher.clone());
        }
        Ok(known.insert(ChaCha20Poly1305::new(&key(self)?)).clone())
    }

    fn read_key(&self) -> Result<Option<Key>, ConfigError> {
        let Some(account) = read_record::<String>(&self.account_file())? else { return Ok(None) };
        let text = self.keychain.read(&account).map_err(keychain_error)?;
        Ok(text.and_then(|text| Key::try_from(&hex::decode(text).ok()?[..]).ok()))
    }

    fn read_or_make_key(&self) -> Result<Key, ConfigError> {
        // Two processes that each made a key would leave the first one's secrets unreadable.
        let _lock = self.home.lock("vault")?;
        if let Some(key) = self.read_key()? {
            return Ok(key);
        }
        // Each key has an account of its own, so that none is ever overwritten, not even by another home.
        let (key, account) = (Key::generate(), format!("vault-{}", hex::encode(Nonce::generate())));
        self.keychain.write(&account, &hex::encode(key)).map_err(keychain_error)?;
        write_record(&self.account_file(), &account).map(|()| key)
    }

    fn account_file(&self) -> PathBuf {
        self.home.berth_dir().join("vault").join("keychain-account.json")
    }

    fn path(&self, name: &str) -> PathBuf {
        self.account_file().with_file_name(format!("{}.json", &hash(&name.into())[..32]))
    }
}

fn keychain_error(error: KeychainError) -> ConfigError {
    match error {
        KeychainError::Missing(_) => ConfigError::KeychainUnreachable,
        KeychainError::Locked(detail) => ConfigError::KeychainLocked { detail },
    }
}

impl fmt::Debug for Vault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Vault").field("store", &*self.store.lock()).finish_non_exhaustive()
    }
}
