//! Large tool results, one file each. In the database each would be written twice and wait for the disk.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use berth_protocol::ItemId;
use tempfile::NamedTempFile;

use crate::{Fault, Result, Store};

impl Store {
    pub fn save_result(&self, conversation: &str, item: ItemId, text: &str) -> Result<()> {
        let folder = self.results_folder(conversation)?;
        let save = || -> io::Result<()> {
            fs::create_dir_all(&folder)?;
            let mut file = NamedTempFile::new_in(&folder)?;
            file.write_all(text.as_bytes())?;
            file.persist(folder.join(format!("{item}.txt")))?;
            Ok(())
        };
        save().map_err(|error| Fault::from(error).at(&folder))
    }

    pub fn result(&self, conversation: &str, item: ItemId) -> Result<Option<String>> {
        let path = self.results_folder(conversation)?.join(format!("{item}.txt"));
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|error| Fault::from(error).at(&path)),
        }
    }

    /// Looking the conversation up means that only an id of our own making becomes part of a path.
    fn results_folder(&self, conversation: &str) -> Result<PathBuf> {
        Ok(self.folder("results").join(self.get(conversation)?.id))
    }
}
