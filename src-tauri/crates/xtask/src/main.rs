//! `cargo xtask`: takes a fresh checkout to a running app, a test run, a benchmark or an installer.
//!
//! It has almost no dependencies, so that it starts in seconds. The demo and the benchmark, which need more,
//! are programs of the `berth-tests` package.

mod install;
mod licences;
mod package;
mod shell;
mod windows;

use std::env;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use crate::shell::{built, cargo, command, npm, run};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  run [--release] [ARGUMENTS]   Build the app and open it. The arguments go to the app.
  demo                          Open the app on a sample project, with a scripted model.
  test                          Run every check and every test.
  licences, windows             Only check the libraries' licences, or the Windows code.
  bench [--debug] [ARGUMENTS]   Measure the command and the window. `bench --help` lists the arguments.
  package                       Make this system's installers, in target/release/bundle.

Each first installs what it needs.";

/// Cargo picks the features of dependencies by the packages that it is asked for, so asking for the same ones
/// every time saves building them again. This program is left out because it is running.
const PACKAGES: [&str; 4] = ["--locked", "--workspace", "--exclude", "berth-xtask"];

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments.as_slice() {
        ["run", "--release", rest @ ..] => open("release", "berth-desktop", rest),
        ["run", rest @ ..] => open("dev", "berth-desktop", rest),
        ["demo"] => open("dev", "demo", &[]),
        ["test"] => test(),
        ["bench", "--debug", rest @ ..] => bench("dev", rest),
        ["bench", rest @ ..] => bench("release", rest),
        ["licences"] => licences::check(),
        ["windows"] => windows::check(),
        ["package"] => package(),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Builds both of Berth's programs, and any other targets that are named.
fn build(profile: &str, targets: &[&str]) -> Result<()> {
    install::system_packages(&[install::COMPILER, install::WEB_VIEW])?;
    install::ui_packages()?;
    let programs = ["--bin", "berth", "--bin", "berth-desktop"];
    run(cargo("build").args(PACKAGES).args(["--profile", profile]).args(programs).args(targets))
}

fn package() -> Result<()> {
    build("release", &[])?;
    package::bundle()
}

fn open(profile: &str, program: &str, arguments: &[&str]) -> Result<()> {
    build(profile, &["--bin", program])?;
    run(command(built(profile, program)?).args(arguments))
}

fn test() -> Result<()> {
    let linux = cfg!(target_os = "linux");
    install::system_packages(&[install::COMPILER, install::WEB_VIEW, install::TESTS])?;
    if linux {
        run(&mut command(shell::root().join("tests/peers/install.sh")))?;
    }
    install::ui_packages()?;

    let mut left_out = Vec::new();
    if !linux {
        eprintln!("The scenarios need Linux, for its network namespaces and Xvfb, and will be left out.");
        left_out = vec!["--exclude", "berth-tests"];
    }
    let mut clippy = cargo("clippy");
    clippy.args(["--locked", "--workspace", "--all-targets"]).args(&left_out);
    // The quick checks come first, and a failed one does not hide the others.
    let checks = [
        run(cargo("fmt").args(["--all", "--check"])),
        run(npm().args(["run", "lint"])),
        run(npm().args(["run", "check"])),
        run(npm().args(["run", "test"])),
        licences::check(),
        windows::check(),
        run(clippy.args(["--", "--deny", "warnings"])),
        // `cargo test` alone would not build the programs that the scenarios start.
        run(cargo("build").args(PACKAGES).args(&left_out).args(["--bins", "--tests"])).and_then(|()| {
            run(cargo("test").args(PACKAGES).args(&left_out).args(["--tests", "--no-fail-fast"]))
        }),
    ];
    let failures: Vec<_> = checks.into_iter().filter_map(Result::err).map(|e| format!("  {e:#}")).collect();
    if !failures.is_empty() {
        bail!("these checks failed:\n{}", failures.join("\n"));
    }
    eprintln!("All checks and tests passed.");
    Ok(())
}

fn bench(profile: &str, arguments: &[&str]) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmark needs Linux, for its network namespaces and /proc");
    install::system_packages(&[install::TESTS])?;
    build(profile, &["--bin", "bench", "--bin", "fixture-server", "--example", "empty-window"])?;
    run(command(shell::root().join("tests/isolate.sh")).arg(built(profile, "bench")?).args(arguments))
}
