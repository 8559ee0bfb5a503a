//! Which servers are told of the project's folder.
//!
//! Some servers replace the folders that they were started with by the client's roots. So a server is given
//! roots only if nothing suggests that it has folders of its own.

use std::path::{Component, Path};

use berth_config::{Launch, Target};
use berth_platform::Environment;

/// A script can pass on folders that its entry does not show.
const SCRIPT_EXTENSIONS: [&str; 6] = ["sh", "bash", "zsh", "ps1", "bat", "cmd"];
/// These name where code is found, not what the server may work on.
const SEARCH_PATHS: [&str; 3] = ["PATH", "NODE_PATH", "PYTHONPATH"];

/// False for a remote server too: how it was started is unknown, and a local path is none of its business.
pub(super) fn takes_roots(launch: &Launch) -> bool {
    match launch.target() {
        Target::Stdio(stdio) => {
            let given = [stdio.args.clone(), values(&stdio.own_environment)].concat();
            !may_name_folder(&stdio.command, &given, &stdio.cwd)
        }
        Target::Remote(_) => false,
    }
}

/// What the entry's variables say, with each list of paths taken apart.
fn values(variables: &Environment) -> Vec<String> {
    let mut values = Vec::new();
    for (_, value) in variables.iter().filter(|(name, _)| !SEARCH_PATHS.contains(name)) {
        values.push(value.to_owned());
        if !value.contains("://") {
            values.extend(std::env::split_paths(value).map(|path| path.to_string_lossy().into_owned()));
        }
    }
    values
}

fn may_name_folder(command: &str, arguments: &[String], cwd: &Path) -> bool {
    let is_script = |word: &str| {
        let extension = Path::new(word).extension().unwrap_or_default();
        SCRIPT_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    // A path that is not there may be in a container, or be made later.
    let is_folder = |word: &str| {
        let is_path = word.starts_with(['~', '$'])
            || !matches!(Path::new(word).components().next(), Some(Component::Normal(_)));
        let path = cwd.join(word);
        !word.is_empty() && (path.is_dir() || (is_path && !path.is_file()))
    };
    let names_one = |argument: &String| {
        let mut words = argument.split([' ', '\t', '\n', '=', ',', ';', '"', '\'']);
        match cwd.join(argument) {
            path if path.is_file() => is_script(argument),
            _ => is_folder(argument) || words.any(|word| is_folder(word) || is_script(word)),
        }
    };
    is_script(command) || arguments.iter().any(names_one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_noticed_in_the_entrys_variables() {
        let cwd = tempfile::tempdir().unwrap();
        std::fs::create_dir(cwd.path().join("docs")).unwrap();
        let list = if cfg!(windows) { "drafts;docs" } else { "drafts:docs" };
        for (name, value, names_one) in [
            ("ALLOWED_DIR", "docs", true),
            ("ALLOWED_DIRS", list, true),
            ("VAULT_PATH", "~/notes", true),
            ("PATH", "/usr/bin", false),
            ("API_URL", "https://shop.example/a", false),
            ("DEBUG", "", false),
        ] {
            let given = values(&Environment::from_iter([(name, value)]));
            assert_eq!(may_name_folder("npx", &given, cwd.path()), names_one, "{name}");
        }
    }

    #[test]
    fn a_folder_is_noticed_however_it_is_passed() {
        let cwd = tempfile::tempdir().unwrap();
        std::fs::create_dir(cwd.path().join("my notes")).unwrap();
        std::fs::create_dir(cwd.path().join("docs")).unwrap();
        std::fs::write(cwd.path().join("server.js"), "").unwrap();
        let cases: [(&str, &[&str], bool); 11] = [
            ("npx", &["-y", "@scope/server", "--url=https://shop.example/a"], false),
            ("node", &["./server.js", "stdio", ""], false),
            ("npx", &["server", "docs"], true),
            ("npx", &["server", "."], true),
            ("npx", &["server", "my notes"], true),
            ("npx", &["server", "--dir=docs"], true),
            ("npx", &["server", "~/notes"], true),
            ("sh", &["-c", "exec server 'docs'"], true),
            ("docker", &["run", "image", "/not/on/this/computer"], true),
            ("./start.sh", &[], true),
            ("bash", &["start.sh"], true),
        ];
        for (command, arguments, names_one) in cases {
            let arguments: Vec<_> = arguments.iter().map(ToString::to_string).collect();
            assert_eq!(
                may_name_folder(command, &arguments, cwd.path()),
                names_one,
                "{command} {arguments:?}"
            );
        }
    }
}
