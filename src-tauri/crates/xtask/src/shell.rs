//! Starts other programs.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).expect("this crate lies three folders down")
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    // `cargo run` describes this package in these. Some build scripts watch them, and would run again
    // whenever a developer switched between `cargo xtask` and plain `cargo`.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

pub fn cargo(subcommand: &str) -> Command {
    let mut cargo = command(env!("CARGO"));
    cargo.current_dir(root()).arg(subcommand);
    cargo
}

/// npm, in the UI's folder.
pub fn npm() -> Command {
    let mut npm = command(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.current_dir(root().join("ui"));
    npm
}

/// A program of this workspace, in the target folder that holds this one.
pub fn built(profile: &str, name: &str) -> Result<PathBuf> {
    let running = env::current_exe().context("cannot find the target folder")?;
    let target = running.ancestors().nth(2).context("cannot find the target folder")?;
    Ok(target.join(if profile == "dev" { "debug" } else { profile }).join(name))
}

/// Runs a command in sight of the user, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> = [program].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    let line = words.join(" ");
    eprintln!("\n$ {line}");
    let started = Instant::now();
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    eprintln!("({:.0} s)", started.elapsed().as_secs_f64());
    ensure!(status.success(), "`{line}` ended with {status}");
    Ok(())
}

/// What a command prints, or `None` if it is missing or fails.
pub fn answer(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
