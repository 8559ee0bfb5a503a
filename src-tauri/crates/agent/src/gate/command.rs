//! Reads shell commands: strictly to allow one, loosely to catch one.

/// With one of these, some shell runs a second command or opens a file. Quotes are not trusted to tame
/// them, because sh, cmd and PowerShell disagree on quoting.
fn is_operator(letter: char) -> bool {
    matches!(letter, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '{' | '}' | '`' | '$')
        || (letter.is_control() && letter != '\t')
        || (cfg!(windows) && matches!(letter, '%' | '^'))
}

/// The words of a command that is one program and its arguments, and nothing more.
pub(super) fn plain_words(command: &str) -> Option<Vec<String>> {
    if command.contains(is_operator) {
        return None;
    }
    let words =
        if cfg!(windows) { shlex::split(&command.replace('\\', "\\\\")) } else { shlex::split(command) };
    words.filter(|words| !words.is_empty())
}

/// Every word of every command in a chain, with its quotes still on.
pub(super) fn loose_words(command: &str) -> impl Iterator<Item = &str> {
    command
        .split(|letter: char| letter.is_whitespace() || is_operator(letter))
        .filter(|word| !word.is_empty())
}

pub(super) fn unquoted(word: &str) -> String {
    word.replace(|letter| matches!(letter, '"' | '\'') || (letter == '\\' && !cfg!(windows)), "")
}

/// Whether the prefix stands anywhere in the command, so that `sudo`, a chain or a full path does not hide it.
pub(super) fn mentions(command: &str, prefix: &str) -> bool {
    let words = |text| loose_words(text).map(|word| unquoted(word).to_lowercase()).collect::<Vec<_>>();
    let wanted = words(prefix);
    let Some((first, rest)) = wanted.split_first() else { return false };
    words(command)
        .windows(wanted.len())
        .any(|found| program(&found[0]) == program(first) && found[1..] == *rest)
}

fn program(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name)
}
