//! Environment variables as a value, so that nothing else reads or changes the process's own.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// What programs need in order to run. A trailing `*` matches any ending, and letter case is ignored.
/// Tool prefixes such as `NPM_*` or `UV_*` are left out, since they also name tokens.
#[rustfmt::skip]
const FOR_CHILDREN: &[&str] = &[
    "HOME", "PATH", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "LANG", "LANGUAGE", "LC_*", "TMPDIR", "TMP", "TEMP",
    // The desktop
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_*", "__CF_USER_TEXT_ENCODING",
    // Proxies, certificates and package mirrors
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "UV_NATIVE_TLS", "NPM_CONFIG_REGISTRY",
    "PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL",
    // Version managers and toolchains
    "NVM_DIR", "NVM_BIN", "NVM_HOME", "NVM_SYMLINK", "FNM_DIR", "FNM_MULTISHELL_PATH", "VOLTA_HOME", "ASDF_DIR",
    "ASDF_DATA_DIR", "MISE_DATA_DIR", "MISE_CONFIG_DIR", "PYENV_ROOT", "PYENV_VERSION", "RBENV_ROOT", "PNPM_HOME",
    "BUN_INSTALL", "DENO_DIR", "CARGO_HOME", "RUSTUP_HOME", "GOPATH", "GOROOT", "JAVA_HOME", "DOTNET_ROOT",
    "CONDA_PREFIX", "VIRTUAL_ENV", "HOMEBREW_PREFIX", "NPM_CONFIG_PREFIX", "NPM_CONFIG_CACHE", "UV_CACHE_DIR",
    "UV_TOOL_DIR", "UV_PYTHON_INSTALL_DIR", "DOCKER_HOST", "DOCKER_CONTEXT",
    // Windows
    "USERPROFILE", "USERNAME", "USERDOMAIN", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA",
    "PROGRAMFILES*", "PROGRAMW6432", "COMMONPROGRAMFILES*", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC",
    "PATHEXT", "OS", "PROCESSOR_ARCHITECTURE", "NUMBER_OF_PROCESSORS",
];

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Environment(Arc<BTreeMap<String, String>>);

impl Environment {
    /// A variable that is not Unicode is left out.
    pub fn from_process() -> Self {
        std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&stored_name(name)).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        Arc::make_mut(&mut self.0).insert(stored_name(name), value.into());
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn user_home(&self) -> Option<PathBuf> {
        let name = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        self.get(name).filter(|home| !home.is_empty()).map(PathBuf::from)
    }

    /// The folders of `PATH`.
    pub fn search_path(&self) -> Vec<PathBuf> {
        self.get("PATH").map(|path| std::env::split_paths(path).collect()).unwrap_or_default()
    }

    /// The part that a server or a shell command may see.
    pub fn for_child(&self) -> Self {
        self.iter().filter(|(name, _)| is_for_children(name)).collect()
    }
}

fn is_for_children(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    FOR_CHILDREN.iter().any(|wanted| match wanted.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix),
        None => name == *wanted,
    })
}

/// Windows ignores the letter case of names.
fn stored_name(name: &str) -> String {
    if cfg!(windows) { name.to_uppercase() } else { name.to_owned() }
}

impl<N: AsRef<str>, V: Into<String>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter().map(|(name, value)| (stored_name(name.as_ref()), value.into()));
        Self(Arc::new(pairs.collect()))
    }
}

/// Names only, because values may be secrets.
impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_gets_what_programs_need_and_no_more() {
        let kept = ["HOME", "LC_ALL", "NVM_DIR", "PATH", "https_proxy"];
        let dropped = [
            "DEEPSEEK_API_KEY",
            "NPM_TOKEN",
            "UV_PUBLISH_TOKEN",
            "PYTHONHOME",
            "LD_LIBRARY_PATH",
            "GTK_PATH",
        ];
        let environment: Environment = kept.iter().chain(&dropped).map(|name| (name, "x")).collect();
        assert_eq!(environment.for_child(), kept.iter().map(|name| (name, "x")).collect());
    }
}
