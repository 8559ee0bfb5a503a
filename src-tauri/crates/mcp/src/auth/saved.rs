//! Sign-ins whose servers are not at hand: they belong to other projects, or have been removed.

use std::collections::BTreeSet;

use berth_config::Launch;
use berth_protocol::SavedSignIn;

use super::store::Store;
use super::{Auth, Result};

impl Auth {
    /// Those that none of `launches` uses. It blocks, but never touches the keychain.
    pub fn other_sign_ins(&self, launches: &[Launch]) -> Vec<SavedSignIn> {
        let home = &self.0.home;
        let folders = [home.token_dir(), home.berth_dir().join("sign-ins")];
        let files = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let mut records: BTreeSet<String> = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()))
            .collect();
        for credentials in launches.iter().filter_map(|launch| self.credentials(launch)) {
            records.remove(&credentials.slot.store.name);
        }
        let describe = |record: String| {
            let (_, store) = Store::new(&self.0, &record).signed_in()?;
            let server = record.rsplit_once('-').map_or(record.as_str(), |(server, _)| server).to_owned();
            Some(SavedSignIn { record, server, store })
        };
        records.into_iter().filter_map(describe).collect()
    }

    /// Deletes the tokens. They are not revoked, since no approved entry says whom Berth may contact. It blocks.
    pub fn forget_sign_in(&self, record: &str) -> Result<()> {
        if !self.other_sign_ins(&[]).iter().any(|saved| saved.record == record) {
            return Ok(());
        }
        Store::new(&self.0, record).lock(&self.0.closing)?.delete()
    }
}
