//! How to open a file at a line in the user's editor.

use std::path::{Path, PathBuf};

use crate::{Environment, find_program};

const LIKE_CODE: &[&str] = &["--goto", "{file}:{line}"];
const LIKE_ZED: &[&str] = &["{file}:{line}"];
const LIKE_IDEA: &[&str] = &["--line", "{line}", "{file}"];
const LIKE_VI: &[&str] = &["+{line}", "{file}"];

/// Editors with a window of their own, in the order in which they are sought. Berth has no terminal for the others.
#[rustfmt::skip]
const EDITORS: &[(&str, &[&str])] = &[
    ("code", LIKE_CODE), ("cursor", LIKE_CODE), ("windsurf", LIKE_CODE), ("codium", LIKE_CODE),
    ("code-insiders", LIKE_CODE), ("zed", LIKE_ZED), ("zeditor", LIKE_ZED), ("subl", LIKE_ZED), ("idea", LIKE_IDEA),
    ("pycharm", LIKE_IDEA), ("webstorm", LIKE_IDEA), ("rustrover", LIKE_IDEA), ("kate", LIKE_IDEA), ("mate", LIKE_IDEA),
    ("bbedit", LIKE_VI), ("gnome-text-editor", LIKE_VI), ("gedit", LIKE_VI), ("gvim", LIKE_VI), ("mvim", LIKE_VI),
    ("notepad++", &["-n{line}", "{file}"]),
];

/// On macOS an editor's command is on `PATH` only if the user has put it there.
const MAC_COMMANDS: &[&str] = &[
    "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
    "/Applications/Cursor.app/Contents/Resources/app/bin/cursor",
    "/Applications/Sublime Text.app/Contents/SharedSupport/bin/subl",
];

/// What the system opens text with. It takes no line.
const LAST_RESORT: (&str, &[&str]) = if cfg!(windows) {
    ("notepad", &["{file}"])
} else if cfg!(target_os = "macos") {
    ("open", &["-t", "{file}"])
} else {
    ("xdg-open", &["{file}"])
};

/// The program and its arguments. `file` is absolute, so that it cannot pass for an option.
pub fn editor_command(environment: &Environment, file: &str, line: u32) -> Option<(PathBuf, Vec<String>)> {
    let chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| environment.get(name));
    // The value is a path, which may hold spaces, or a command with options such as `--wait`.
    let chosen = chosen.flat_map(|value| [value, value.split(" -").next().unwrap_or(value)]);
    let usual = EDITORS.iter().map(|(name, _)| *name);
    let bundled = MAC_COMMANDS.iter().copied().filter(|_| cfg!(target_os = "macos"));
    let known = chosen.map(|command| command.trim().trim_matches(['"', '\''])).chain(usual).chain(bundled);
    let with_arguments = known.filter_map(|command| {
        let stem = Path::new(command).file_stem()?;
        EDITORS
            .iter()
            .find(|(name, _)| stem.eq_ignore_ascii_case(name))
            .map(|(_, pattern)| (command, *pattern))
    });
    let home = environment.user_home().unwrap_or_default();
    with_arguments.chain([LAST_RESORT]).find_map(|(command, pattern)| {
        let fill = |word: &&str| word.replace("{line}", &line.to_string()).replace("{file}", file);
        Some((find_program(command, environment, &home).ok()?, pattern.iter().map(fill).collect()))
    })
}
