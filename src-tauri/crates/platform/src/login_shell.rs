//! The environment of the user's own shell. An app started by double-click gets only the system's bare one.

use std::time::Duration;

use crate::Environment;

impl Environment {
    /// Asks the user's shell, in their home folder. If it fails or takes longer than `limit`, `base` stands.
    /// Either way the usual install folders that exist are added to the end of `PATH`.
    #[cfg(unix)]
    pub async fn from_login_shell(base: &Self, limit: Duration) -> Self {
        let mut environment = unix::ask_shell(base, limit).await.unwrap_or_else(|error| {
            tracing::warn!("the login shell gave no environment: {error}");
            base.clone()
        });
        unix::add_install_folders(&mut environment);
        environment
    }

    /// Windows gives every program the user's whole environment.
    #[cfg(windows)]
    pub async fn from_login_shell(base: &Self, _limit: Duration) -> Self {
        base.clone()
    }
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::process::Stdio;
    use std::time::Duration;

    use process_wrap::tokio::{CommandWrap, KillOnDrop, ProcessSession};
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
    use tokio::process::{ChildStdout, Command};

    use crate::Environment;

    /// Valid in sh, fish, csh and nushell. The marks set the list apart from what start-up files print.
    const SCRIPT: &str =
        r"/usr/bin/env printf '\0BERTH-BEGIN\0'; /usr/bin/env -0; /usr/bin/env printf 'BERTH-END\0'";
    const MAX_OUTPUT_BYTES: u64 = 8 << 20;

    /// Relative ones are under the user's home.
    const INSTALL_FOLDERS: &[&str] = &[
        ".local/bin",
        ".cargo/bin",
        ".volta/bin",
        ".bun/bin",
        ".deno/bin",
        ".asdf/shims",
        ".pyenv/shims",
        ".local/share/mise/shims",
        ".local/share/fnm/aliases/default/bin",
        "/opt/homebrew/bin",
        "/home/linuxbrew/.linuxbrew/bin",
        "/usr/local/bin",
    ];

    pub async fn ask_shell(base: &Environment, limit: Duration) -> io::Result<Environment> {
        let shell = base.get("SHELL").unwrap_or("/bin/sh");
        let mut command = Command::new(shell);
        // csh takes -l only as its sole argument.
        if !shell.ends_with("csh") {
            command.arg("-l");
        }
        command.args(["-i", "-c", SCRIPT]).env_clear().envs(base.iter());
        command.current_dir(base.user_home().unwrap_or_else(|| "/".into()));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());

        // In a session of its own, an interactive shell cannot take over Berth's terminal.
        let mut child = CommandWrap::from(command).wrap(ProcessSession).wrap(KillOnDrop).spawn()?;
        let output = child.stdout().take().ok_or(io::ErrorKind::BrokenPipe)?;
        match tokio::time::timeout(limit, read_variables(output)).await {
            Ok(variables) => variables,
            Err(elapsed) => {
                child.start_kill()?;
                Err(elapsed.into())
            }
        }
    }

    /// Stops at the end mark, because a daemon that the start-up files launched may hold the pipe open.
    async fn read_variables(output: ChildStdout) -> io::Result<Environment> {
        let mut records = BufReader::new(output.take(MAX_OUTPUT_BYTES)).split(0);
        while records.next_segment().await?.is_some_and(|record| record != b"BERTH-BEGIN") {}
        let mut environment = Environment::default();
        while let Some(record) = records.next_segment().await? {
            if record == b"BERTH-END" {
                return Ok(environment);
            }
            if let Some((name, value)) = str::from_utf8(&record).ok().and_then(|text| text.split_once('=')) {
                environment.set(name, value);
            }
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }

    pub fn add_install_folders(environment: &mut Environment) {
        let home = environment.user_home().unwrap_or_else(|| "/".into());
        let mut folders = environment.search_path();
        for folder in INSTALL_FOLDERS.iter().map(|folder| home.join(folder)) {
            if folder.is_dir() && !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        if let Ok(path) = std::env::join_paths(folders) {
            environment.set("PATH", path.to_string_lossy());
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    async fn with_profile(profile: &str, limit: Duration) -> (tempfile::TempDir, Environment) {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join(".profile"), profile).unwrap();
        std::fs::create_dir_all(home.path().join(".volta/bin")).unwrap();
        let base = [("HOME", home.path().to_str().unwrap()), ("SHELL", "/bin/sh"), ("PATH", "/usr/bin:/bin")];
        let environment = Environment::from_login_shell(&base.into_iter().collect(), limit).await;
        (home, environment)
    }

    #[tokio::test]
    async fn reads_variables_past_a_banner() {
        let profile = "printf 'Welcome=1'; export PATH=/opt/node/bin:$PATH LINES2='a\nb=酒店'";
        let (_home, environment) = with_profile(profile, Duration::from_secs(60)).await;
        assert!(environment.get("PATH").unwrap().starts_with("/opt/node/bin:"));
        assert_eq!(environment.get("LINES2"), Some("a\nb=酒店"));
        assert_eq!(environment.get("Welcome"), None);
    }

    #[tokio::test]
    async fn a_shell_that_hangs_leaves_the_base_and_the_install_folders() {
        let (home, environment) = with_profile("export SEEN=1; sleep 600", Duration::from_millis(200)).await;
        assert_eq!(environment.get("SEEN"), None);
        assert!(environment.search_path().contains(&home.path().join(".volta/bin")));
    }
}
