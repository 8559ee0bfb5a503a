//! What a command line really runs, when its command is only a runner such as `npx`, `python` or `sh`.

const PACKAGE_RUNNERS: &[&str] = &["npx", "bunx", "pnpx", "uvx", "pipx"];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ash", "ksh", "csh", "tcsh", "fish", "nu"];
#[rustfmt::skip]
const OTHER_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "deno", "node", "nodejs", "tsx", "ts-node", "uv", "python", "pythonw", "py", "poetry",
    "ruby", "perl", "php", "lua", "java", "dotnet", "go", "cargo", "docker", "podman", "cmd", "powershell", "pwsh",
    "wsl", "osascript", "env", "nice", "nohup", "sudo", "time", "xargs", "ssh",
];
const SUBCOMMANDS: &[&str] = &["run", "exec", "dlx", "x", "tool", "/c", "/d", "/s"];
/// After any other flag, the next word may be that flag's value.
const FLAGS_WITHOUT_VALUE: &[&str] =
    &["-y", "--yes", "-q", "--quiet", "-u", "-m", "-i", "--rm", "-jar", "--"];

#[rustfmt::skip]
const FETCH_SWITCHES: &[&str] = &[
    "-y", "--yes", "-q", "--quiet", "--silent", "--bun", "--", "--isolated", "--native-tls", "--refresh", "--no-cache",
    "--prefer-online", "--prefer-offline", "--ignore-scripts",
];
#[rustfmt::skip]
const FETCH_OPTIONS: &[&str] = &[
    "--from", "--package", "--spec", "-p", "--python", "--with", "--registry", "--index", "--index-url", "-i",
    "--default-index", "--extra-index-url", "--prerelease",
];

/// A runner's order to fetch a package.
pub(crate) struct Fetch<'a> {
    pub runner: &'a str,
    pub position_of_runner: usize,
    /// The end of the word at `position`.
    pub package: &'a str,
    pub position: usize,
    /// The runner's own flags that have a value.
    pub flags: Vec<(&'a str, &'a str)>,
    /// False after an unknown flag, whose value may have been taken for the package.
    pub is_sure: bool,
}

pub(crate) struct Invocation<'a> {
    /// The command, then its arguments.
    words: Vec<&'a str>,
}

impl<'a> Invocation<'a> {
    pub fn new(command: &'a str, args: &'a [String]) -> Self {
        Self { words: [command].into_iter().chain(args.iter().map(String::as_str)).collect() }
    }

    /// The position of the word that names what runs, where the command is 0. `None` if that cannot be told.
    pub fn program_position(&self) -> Option<usize> {
        let Some(runner) = self.words.iter().rposition(|word| is_runner(word)) else { return Some(0) };
        (runner + 1..self.words.len()).find(|&position| {
            let (before, word) = (self.words[position - 1], self.words[position]);
            let may_be_value =
                before.starts_with('-') && !before.contains('=') && !FLAGS_WITHOUT_VALUE.contains(&before);
            !may_be_value
                && !word.starts_with('-')
                && !word.contains("${")
                && !is_assignment(word)
                && !SUBCOMMANDS.contains(&word)
        })
    }

    pub fn has_inline_script(&self) -> bool {
        let mut interpreters: Vec<_> = self
            .words
            .iter()
            .enumerate()
            .filter(|(_, word)| is_runner(word))
            .map(|(at, word)| (program_name(word), at))
            .collect();
        // The first of each kind sees all that a later one would.
        interpreters.sort();
        interpreters.dedup_by(|later, first| later.0 == first.0);
        interpreters.iter().any(|(name, position)| {
            let mut rest = self.words[position + 1..].iter().map(|word| word.to_lowercase());
            let short_flag = |word: &str, letters: &[char]| {
                word.starts_with('-') && !word.starts_with("--") && word.len() <= 5 && word.contains(letters)
            };
            match name.as_str() {
                name if SHELLS.contains(&name) => rest.any(|word| short_flag(&word, &['c'])),
                "python" | "pythonw" | "py" => {
                    rest.take_while(|word| word.starts_with('-')).any(|word| word.starts_with("-c"))
                }
                "node" | "nodejs" | "bun" | "tsx" | "ruby" | "perl" | "php" | "lua" | "osascript" => {
                    rest.take_while(|word| word.starts_with('-')).any(|word| {
                        short_flag(&word, &['e', 'p', 'r']) || word.starts_with("--eval") || word == "--print"
                    })
                }
                "deno" => rest.next().is_some_and(|word| word == "eval"),
                "npx" => rest
                    .take_while(|word| word.starts_with('-'))
                    .any(|word| word == "-c" || word.starts_with("--call")),
                "powershell" | "pwsh" => !rest.any(|word| word == "-file"),
                "cmd" => rest.any(|word| word.contains(['&', '|', '>', '<', '%', '^'])),
                _ => false,
            }
        })
    }

    /// The package that a runner would fetch, unless it has an exact version.
    pub fn unpinned_package(&self) -> Option<&'a str> {
        let package = self.fetch()?.package;
        (!package.starts_with(['.', '/']) && !has_exact_version(package)).then_some(package)
    }

    pub fn fetch(&self) -> Option<Fetch<'a>> {
        let fetches = |position: &usize| {
            let rest = &self.words[position + 1..];
            match program_name(self.words[*position]).as_str() {
                "npm" | "pnpm" | "yarn" | "bun" => {
                    rest.first().is_some_and(|word| ["dlx", "exec", "x"].contains(word))
                }
                "uv" => rest.starts_with(&["tool", "run"]),
                name => PACKAGE_RUNNERS.contains(&name),
            }
        };
        let position_of_runner = (0..self.words.len()).find(fetches)?;
        let runner = self.words[position_of_runner];
        let names_package = |flag: &str| {
            ["--from", "--package", "--spec"].contains(&flag)
                || flag == "-p" && !program_name(runner).starts_with("uv")
        };
        let (mut named, mut flags, mut is_sure) = (None, Vec::new(), true);
        let mut rest = self.words.iter().copied().enumerate().skip(position_of_runner + 1);
        while let Some((position, word)) = rest.next() {
            let (flag, (position, value)) = match word.split_once('=').filter(|_| word.starts_with('-')) {
                Some((flag, value)) => (flag, (position, value)),
                None if FETCH_OPTIONS.contains(&word) => (word, rest.next()?),
                None if word.starts_with('-') || SUBCOMMANDS.contains(&word) => {
                    is_sure &= !word.starts_with('-') || FETCH_SWITCHES.contains(&word);
                    continue;
                }
                None => {
                    named.get_or_insert((position, word));
                    break;
                }
            };
            if names_package(flag) {
                named.get_or_insert((position, value));
            } else {
                flags.push((flag, value));
            }
        }
        let (position, package) = named?;
        Some(Fetch { runner, position_of_runner, package, position, flags, is_sure })
    }

    /// What a Windows config's `cmd /c …` wraps.
    pub fn without_cmd(&self) -> Option<Vec<String>> {
        if program_name(self.words[0]) != "cmd" {
            return None;
        }
        let switch = self.words.iter().position(|word| word.eq_ignore_ascii_case("/c"))?;
        match &self.words[switch + 1..] {
            [line] => shlex::split(line),
            words => Some(words.iter().map(|word| (*word).to_owned()).collect()),
        }
    }

    /// On one line, quoted so that it is plain where each word ends.
    pub fn line(&self) -> String {
        let quoted = |word: &&str| match word.is_empty()
            || word.contains(|next: char| next.is_whitespace() || "'\"".contains(next))
        {
            true if word.contains('\'') && !word.contains('"') => format!("\"{word}\""),
            true => format!("'{}'", word.replace('\'', r"'\''")),
            false => (*word).to_owned(),
        };
        self.words.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}

fn is_runner(word: &str) -> bool {
    let name = program_name(word);
    [PACKAGE_RUNNERS, SHELLS, OTHER_RUNNERS].iter().any(|names| names.contains(&name.as_str()))
}

fn is_assignment(word: &str) -> bool {
    word.contains('=') && !word.contains("==")
}

/// `python` for `/usr/bin/python3.12` and for `C:\Python\Python.exe`.
pub(crate) fn program_name(word: &str) -> String {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    let stem = file.strip_suffix(".exe").or_else(|| file.strip_suffix(".cmd")).unwrap_or(&file);
    stem.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.').to_owned()
}

pub(crate) fn has_exact_version(package: &str) -> bool {
    let numbered = |version: &str, parts: usize| {
        let numbers: Vec<_> = version.split(['-', '+']).next().unwrap_or_default().split('.').collect();
        numbers.len() >= parts
            && numbers.iter().all(|number| number.starts_with(|first: char| first.is_ascii_digit()))
            && !version.contains([' ', '|', ','])
    };
    match package.split_once("==") {
        Some((_, version)) => numbered(version, 1),
        None => package.rsplit_once('@').is_some_and(|(_, version)| numbered(version, 3)),
    }
}
