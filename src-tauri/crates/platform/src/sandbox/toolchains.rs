//! The programs that a user has installed outside the system's folders, which a sandbox must be able to run.

use std::path::{Path, PathBuf};

use crate::{Environment, find_program};

/// A version manager's variable, and its usual folder in the home. Its shims need both.
const MANAGERS: [(&str, &str); 7] = [
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("PYENV_ROOT", ".pyenv"),
    ("RBENV_ROOT", ".rbenv"),
    ("RUSTUP_HOME", ".rustup"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
    ("VOLTA_HOME", ".volta"),
];
/// The parts of an installation beside its `bin`. The rest, such as `~/.cargo/credentials.toml`, stays unseen.
const PARTS: [&str; 5] = ["bin", "lib", "lib64", "libexec", "pyvenv.cfg"];
const CERTIFICATES: [&str; 5] =
    ["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];

pub fn managed(user: &Environment) -> impl Iterator<Item = (&'static str, PathBuf)> {
    MANAGERS.into_iter().filter_map(|(variable, usual)| {
        let folder = user.get(variable).map(PathBuf::from).or_else(|| Some(user.user_home()?.join(usual)))?;
        folder.is_dir().then_some((variable, folder))
    })
}

pub fn readable(user: &Environment, program: &Path) -> Vec<PathBuf> {
    // A script names its interpreter, which is often a link into another installation.
    let interpreters = ["node", "python3"].map(|name| find_program(name, user, Path::new("/")).ok());
    let named = interpreters.into_iter().flatten().chain([program.to_owned()]);
    let programs: Vec<_> = named.flat_map(|path| path.canonicalize().into_iter().chain([path])).collect();

    let mut paths = user.search_path();
    let folders = paths.iter().map(PathBuf::as_path).chain(programs.iter().filter_map(|path| path.parent()));
    let installations = folders.filter(|folder| folder.ends_with("bin")).filter_map(Path::parent);
    let parts: Vec<_> = installations.flat_map(|top| PARTS.map(|part| top.join(part))).collect();
    paths.extend(parts);
    paths.extend(programs);
    paths.extend(managed(user).map(|(_, folder)| folder));
    paths.extend(CERTIFICATES.iter().filter_map(|name| user.get(name)).map(PathBuf::from));
    paths.retain(|path| path.is_absolute());
    paths
}
