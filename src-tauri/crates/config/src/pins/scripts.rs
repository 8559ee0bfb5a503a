//! The programs and scripts in the project that a command line names or that steer its package runner, and digests of what they hold.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use berth_platform::files::change_stamp;
use berth_platform::{Environment, find_program};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::fetching;
use crate::entry::Stdio;
use crate::fingerprint::hash;
use crate::home::{Home, expand_tilde};
use crate::invocation::Invocation;
use crate::project::{Project, without_dots};
use crate::text::{path_text, read_record, visible, write_record};

#[rustfmt::skip]
const SCRIPT_EXTENSIONS: &[&str] = &[
    "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "py", "pyz", "rb", "php", "pl", "lua", "go", "sh", "bash", "zsh",
    "ps1", "bat", "cmd", "jar", "dll", "exe", "wasm",
];
/// The word after one of these is a folder that later paths may start from.
const FOLDER_FLAGS: &[&str] = &["--directory", "--project", "--cwd", "--prefix", "--dir", "-C", "cd"];
const MOST_FOLDERS: usize = 8;
const MOST_LEVELS: usize = 16;
/// Up to this size a file is read at each look, and its text is kept for a diff.
const SMALL_BYTES: u64 = 512 << 10;
/// Past this size a file is known by its size and times alone, so that opening a folder cannot hang.
const HUGE_BYTES: u64 = 512 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scripts {
    root: PathBuf,
    memory: PathBuf,
    /// Where a script may be, whether or not one is. From the root.
    places: BTreeSet<PathBuf>,
    /// By path from the root.
    pub digests: BTreeMap<String, String>,
}

pub(crate) fn has_script_extension(word: &str) -> bool {
    let extension = Path::new(word).extension();
    extension
        .is_some_and(|extension| SCRIPT_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

impl Scripts {
    pub fn find(stdio: &Stdio, folder: &Path, project: &Project, home: &Home, user: &Environment) -> Self {
        let own = stdio.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let environment = user.for_child().iter().chain(own).collect();
        // Other folders on PATH are not looked into, because a look at `\\host\share` makes Windows connect to it.
        let inside = Environment::search_path(&environment).into_iter().filter(|path| project.contains(path));
        let on_path = std::env::join_paths(inside).ok().and_then(|path| {
            let only = [("PATH", path.to_str()?)].into_iter().collect();
            let is_bare = !stdio.command.contains(['/', '\\']);
            is_bare.then(|| find_program(&stdio.command, &only, folder).ok())?
        });

        let lines = command_lines(stdio);
        let (folders, names) = named(&lines);
        let folders: Vec<_> = folders.iter().map(|name| folder.join(expand_tilde(name, user))).collect();
        let paths =
            folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(expand_tilde(name, user))));
        let from_root = |path: PathBuf| {
            // The project may be named by way of a link, as /tmp is on macOS.
            let path = match cfg!(windows) || without_dots(&path).starts_with(project.root()) {
                true => path,
                false => path.canonicalize().ok()?,
            };
            let is_inside = without_dots(&path).starts_with(project.root());
            is_inside.then(|| path.strip_prefix(project.root()).map_or(path.clone(), Path::to_owned))
        };
        // A runner looks in the folder that it works in, and in those above it.
        let mut levels = BTreeSet::new();
        for folder in folders.iter().cloned().filter_map(from_root) {
            let folder = without_dots(&folder);
            let above: Vec<_> = folder.ancestors().collect();
            levels.extend(above.iter().rev().take(MOST_LEVELS).map(|level| project.root().join(level)));
        }
        let mut steering = Vec::new();
        for (command, args) in lines.iter().filter_map(|line| line.split_first()) {
            if let Some(fetch) = Invocation::new(command, args).fetch() {
                steering.extend(levels.iter().flat_map(|level| fetching::files(&fetch, level, project)));
            }
        }
        let mut scripts = Self {
            root: project.root().to_owned(),
            memory: home.cache_dir().join("digests"),
            places: paths.chain(on_path).chain(steering).filter_map(from_root).collect(),
            digests: BTreeMap::new(),
        };
        scripts.digests = scripts.read();
        scripts
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.places.iter().map(|place| self.root.join(place))
    }

    pub fn changed_on_disk(&self) -> Vec<String> {
        differing(&self.read(), &self.digests).into_iter().map(visible).collect()
    }

    /// `None` unless it is small, is text, and still has the digest that was taken. Registry settings are outlined.
    pub fn text(&self, name: &str) -> Option<String> {
        let path = self.root.join(name);
        fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= SMALL_BYTES)?;
        let bytes = fs::read(path).ok()?;
        let digest = hex::encode(Sha256::digest(&bytes));
        let is_same = self.digests.get(name) == Some(&digest);
        let text = String::from_utf8(bytes).ok().filter(|text| is_same && !text.contains('\0'))?;
        Some(match fetching::is_settings(Path::new(name)) {
            // The digest makes a change in a masked part show.
            true => format!("{}sha256:{}\n", fetching::outline(&text), &digest[..8]),
            false => text,
        })
    }

    fn read(&self) -> BTreeMap<String, String> {
        let digest = |place: &PathBuf| {
            let real = dunce::canonicalize(self.root.join(place)).ok()?;
            let file = fs::metadata(&real).ok().filter(Metadata::is_file)?;
            // What is outside is not the project's to change, but where the link leads is.
            if !real.starts_with(&self.root) {
                return Some(hash(&json!(["link", path_text(&real)])));
            }
            // One that cannot be read may still be run, so it is not left out.
            Some(self.digest(&real, &file).unwrap_or_else(|_| outward_signs(&file)))
        };
        self.places.iter().filter_map(|place| Some((path_text(place), digest(place)?))).collect()
    }

    fn digest(&self, path: &Path, file: &Metadata) -> io::Result<String> {
        if file.len() > HUGE_BYTES {
            return Ok(outward_signs(file));
        }
        let Some(stamp) = change_stamp(file).filter(|stamp| file.len() > SMALL_BYTES && stamp.is_settled)
        else {
            return read_digest(path);
        };
        let record = self.memory.join(&hash(&json!(path_text(path)))[..32]);
        if let Ok(Some((known, digest))) = read_record::<(String, String)>(&record)
            && known == stamp.text
        {
            return Ok(digest);
        }
        let digest = read_digest(path)?;
        if let Err(error) = write_record(&record, &(stamp.text, &digest)) {
            tracing::warn!("{error}");
        }
        Ok(digest)
    }
}

fn outward_signs(file: &Metadata) -> String {
    let stamp = change_stamp(file).map(|stamp| stamp.text);
    hash(&json!([file.len(), format!("{:?}", file.modified().ok()), stamp]))
}

fn read_digest(path: &Path) -> io::Result<String> {
    let (mut file, mut digest, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 64 << 10]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(digest.finalize())),
            length => digest.update(&buffer[..length]),
        }
    }
}

pub(crate) fn differing<'a>(
    one: &'a BTreeMap<String, String>,
    other: &'a BTreeMap<String, String>,
) -> BTreeSet<&'a str> {
    one.keys()
        .chain(other.keys())
        .filter(|name| one.get(*name) != other.get(*name))
        .map(String::as_str)
        .collect()
}

/// The entry's own command, and those that it hands to a shell.
fn command_lines(stdio: &Stdio) -> Vec<Vec<String>> {
    let invocation = Invocation::new(&stdio.command, &stdio.args);
    let mut lines = vec![[std::slice::from_ref(&stdio.command), &stdio.args].concat()];
    lines.extend(invocation.without_cmd());
    if invocation.has_inline_script() {
        let commands = stdio.args.iter().flat_map(|script| script.split([';', '&', '|', '\n']));
        let words = commands.filter_map(shlex::split);
        lines.extend(words.map(|words| words.into_iter().skip_while(|word| word == "exec").collect()));
    }
    lines
}

/// The folders that the commands may work in, and the names of what they may run there.
fn named(lines: &[Vec<String>]) -> (Vec<String>, BTreeSet<String>) {
    let (mut folders, mut names) = (vec![String::new()], BTreeSet::new());
    for (command, args) in lines.iter().filter_map(|line| line.split_first()) {
        if command.contains(['/', '\\']) || has_script_extension(command) {
            names.insert(command.clone());
            if cfg!(windows) {
                names.extend(["exe", "cmd", "bat"].map(|extension| format!("{command}.{extension}")));
            }
        }
        let invocation = Invocation::new(command, args);
        let (program, fetch) = (invocation.program_position(), invocation.fetch());
        let mut before = command.as_str();
        for (position, word) in (1..).zip(args) {
            let assigned = word.split_once('=').filter(|_| word.starts_with('-'));
            let (flag, value) = assigned.unwrap_or((before, word));
            before = word;
            if FOLDER_FLAGS.contains(&flag) && folders.len() <= MOST_FOLDERS {
                folders.push(value.to_owned());
            } else if has_script_extension(value) {
                names.insert(value.to_owned());
            } else if fetch.as_ref().is_some_and(|fetch| fetch.position == position) {
                names.insert(format!("node_modules/.bin/{value}"));
            } else if program == Some(position) && flag == "-m" {
                let module = value.replace('.', "/");
                names.extend([format!("{module}.py"), format!("{module}/__main__.py")]);
            } else if program == Some(position) {
                // Node adds the extension itself.
                names.extend([value.to_owned(), format!("{value}.js")]);
            }
        }
    }
    (folders, names)
}
