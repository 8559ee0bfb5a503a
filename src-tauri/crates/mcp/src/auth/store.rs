//! One server's record on disk: sealed under the keychain's key, or in dcode's file.
//!
//! Each read looks at the disk, which is how a sign-in, refresh or sign-out by another process is noticed.
//! Only bytes that have changed are opened and parsed.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use berth_config::{Secrets, Vault};
use berth_platform::files::{self, Access};
use berth_protocol::{ConfigError, SignInError, TokenStore};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use super::record::{Record, VERSION};
use super::{Result, Shared};

/// Longer than another process can spend on a refresh.
const LOCK_PATIENCE: Duration = Duration::from_secs(90);
const PAUSE: Duration = Duration::from_millis(15);
const WRITE_ATTEMPTS: usize = 5;

pub fn record_name(server_id: &str, url: &str) -> String {
    format!("{server_id}-{}", hex::encode(&Sha256::digest(url)[..8]))
}

pub struct Store {
    pub name: String,
    vault: Vault,
    plain: PathBuf,
    sealed: PathBuf,
    /// The record, and what was on disk when it was read or written.
    held: Mutex<Option<(Stored, Arc<Record>)>>,
    secrets: Arc<Mutex<Secrets>>,
}

#[derive(PartialEq)]
enum Stored {
    Nothing,
    Plain(Vec<u8>),
    Sealed(Envelope),
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Envelope {
    version: u64,
    /// In the clear, so that a launch can find its cached tools without the keychain.
    account: Option<String>,
    sealed: String,
}

impl Store {
    pub fn new(shared: &Shared, name: &str) -> Self {
        let home = &shared.home;
        Self {
            name: name.to_owned(),
            vault: shared.vault.clone(),
            plain: home.token_dir().join(format!("{name}.json")),
            sealed: home.berth_dir().join("sign-ins").join(format!("{name}.json")),
            held: Mutex::default(),
            secrets: shared.secrets.clone(),
        }
    }

    /// Where the record may be.
    pub fn files(&self) -> [PathBuf; 2] {
        [self.plain.clone(), self.sealed.clone()]
    }

    /// Who is signed in and where that is kept. It never touches the keychain.
    pub fn signed_in(&self) -> Option<(String, TokenStore)> {
        // A record that cannot be read is reported when a token is asked for.
        match self.stored().ok()? {
            Stored::Nothing => None,
            Stored::Plain(bytes) => {
                Some((parse::<Record>(&bytes, &self.plain).ok()?.account()?, TokenStore::File))
            }
            Stored::Sealed(envelope) => Some((envelope.account?, TokenStore::Keychain)),
        }
    }

    /// The record if it can be had without the keychain, so without blocking.
    pub fn read_at_once(&self) -> Result<Option<Arc<Record>>> {
        match self.stored()? {
            sealed @ Stored::Sealed(_) => Ok(self.held(&sealed)),
            stored => self.open(stored).map(Some),
        }
    }

    /// An empty record if there is none.
    pub fn read(&self) -> Result<Arc<Record>> {
        self.open(self.stored()?)
    }

    fn held(&self, stored: &Stored) -> Option<Arc<Record>> {
        self.held.lock().as_ref().filter(|(known, _)| known == stored).map(|(_, record)| record.clone())
    }

    fn hold(&self, stored: Stored, record: Record) -> Arc<Record> {
        let record = Arc::new(record);
        let mut secrets = self.secrets.lock();
        *secrets = secrets.merge(&record.secrets());
        *self.held.lock() = Some((stored, record.clone()));
        record
    }

    fn open(&self, stored: Stored) -> Result<Arc<Record>> {
        if let Some(record) = self.held(&stored) {
            return Ok(record);
        }
        let record = match &stored {
            Stored::Nothing => Record { version: VERSION, ..Record::default() },
            Stored::Plain(bytes) => parse(bytes, &self.plain)?,
            Stored::Sealed(envelope) => {
                let sealed = BASE64_STANDARD.decode(&envelope.sealed).map_err(|_| damaged(&self.sealed))?;
                parse(&self.vault.open(&sealed).map_err(|error| self.vault_failed(error))?, &self.sealed)?
            }
        };
        Ok(self.hold(stored, record))
    }

    /// A sealed sign-in comes first, so that a sign-in that was abandoned in dcode does not end it.
    fn stored(&self) -> Result<Stored> {
        let sealed = read_file(&self.sealed)?.map(|bytes| parse::<Envelope>(&bytes, &self.sealed));
        match sealed.transpose()? {
            Some(envelope) if envelope.account.is_some() => Ok(Stored::Sealed(envelope)),
            sealed => {
                let plain = read_file(&self.plain)?.map(Stored::Plain);
                Ok(plain.or(sealed.map(Stored::Sealed)).unwrap_or(Stored::Nothing))
            }
        }
    }

    /// Takes the lock that dcode takes. It gives up once Berth is closing, so as not to hold that up.
    pub fn lock(&self, closing: &CancellationToken) -> Result<Locked<'_>> {
        let path = self.plain.with_extension("json.lock");
        let failed = |error| file_failed(&path, error);
        let file =
            create_folder(&path).and_then(|()| files::private_options().open(&path)).map_err(failed)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Locked { store: self, _file: file }),
                Err(TryLockError::Error(error)) => return Err(failed(error)),
                Err(TryLockError::WouldBlock)
                    if closing.is_cancelled() || started.elapsed() > LOCK_PATIENCE =>
                {
                    return Err(SignInError::SignInBusy);
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            }
        }
    }

    pub fn vault_failed(&self, error: ConfigError) -> SignInError {
        match error {
            ConfigError::KeychainLocked { detail } => SignInError::SignInKeychainClosed { detail },
            ConfigError::KeychainUnreachable => SignInError::SignInKeychainAway,
            ConfigError::VaultUnreadable => damaged(&self.sealed),
            error => file_failed(&self.sealed, io::Error::other(error)),
        }
    }
}

/// The only way to change a record.
pub struct Locked<'a> {
    store: &'a Store,
    _file: File,
}

impl Locked<'_> {
    pub fn read(&self) -> Result<Record> {
        Ok(Record::clone(&*self.store.read()?))
    }

    pub fn write(&self, record: &Record) -> Result<()> {
        let store = self.store;
        let bytes = to_json(record);
        let sealed = match store.stored() {
            Ok(Stored::Plain(_)) => None,
            _ => store.vault.seal(&bytes).map_err(|error| store.vault_failed(error))?,
        };
        let stored = match sealed {
            Some(sealed) => {
                let sealed = BASE64_STANDARD.encode(sealed);
                let envelope = Envelope { version: VERSION, account: record.account(), sealed };
                write_file(&store.sealed, &to_json(&envelope))?;
                Stored::Sealed(envelope)
            }
            None => {
                write_file(&store.plain, &bytes)?;
                remove_file(&store.sealed)?;
                Stored::Plain(bytes)
            }
        };
        store.hold(stored, record.clone());
        Ok(())
    }

    /// For a refresh, which cannot be done again: if the disk fails, this process goes on from memory.
    pub fn write_or_hold(&self, record: Record) -> Result<()> {
        let mut written = self.write(&record);
        // Windows will not replace a file while another process is reading it.
        for _ in 1..WRITE_ATTEMPTS {
            written = written.or_else(|_| {
                std::thread::sleep(PAUSE);
                self.write(&record)
            });
        }
        if let Err(error) = written {
            tracing::warn!("a renewed sign-in could not be saved: {error}");
            self.store.hold(self.store.stored()?, record);
        }
        Ok(())
    }

    /// The lock file stays, since another process may be waiting on it.
    pub fn delete(&self) -> Result<()> {
        remove_file(&self.store.sealed)?;
        remove_file(&self.store.plain)?;
        self.store.files().iter().filter_map(|file| file.parent()).for_each(files::remove_abandoned);
        *self.store.held.lock() = None;
        Ok(())
    }
}

pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("a struct of plain fields is valid JSON")
}

/// serde's own message is left out, because it may quote a token.
fn parse<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Result<T> {
    let value: Value = serde_json::from_slice(bytes).map_err(|_| damaged(path))?;
    if value["version"].as_u64() > Some(VERSION) {
        return Err(SignInError::SignInRecordTooNew { file: path.display().to_string() });
    }
    serde_json::from_value(value).map_err(|_| damaged(path))
}

fn read_file(path: &Path) -> Result<Option<Vec<u8>>> {
    unless_missing(fs::read(path), path)
}

fn remove_file(path: &Path) -> Result<()> {
    unless_missing(fs::remove_file(path), path).map(drop)
}

fn unless_missing<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(|error| file_failed(path, error)),
    }
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    create_folder(path)
        .and_then(|()| files::write_atomic(path, bytes, Access::Private))
        .map_err(|error| file_failed(path, error))
}

fn create_folder(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), files::create_private_dir)
}

fn file_failed(path: &Path, error: io::Error) -> SignInError {
    SignInError::SignInFileFailed { file: path.display().to_string(), detail: error.to_string() }
}

fn damaged(path: &Path) -> SignInError {
    SignInError::SignInRecordDamaged { file: path.display().to_string() }
}
