//! Checks the Windows code from another system. It all lives in `platform`, which compiles no C.

use anyhow::{Context, Result};

use crate::shell::{answer, cargo, command, root, run};

const TARGET: &str = "x86_64-pc-windows-msvc";

pub fn check() -> Result<()> {
    let mut clippy = cargo("clippy");
    clippy.args(["--locked", "--package", "berth-platform", "--target", TARGET, "--", "--deny", "warnings"]);
    if answer(command("rustup").args(["target", "add", TARGET])).is_none() {
        clippy.env("CARGO_ENCODED_RUSTFLAGS", format!("--sysroot={}", library_from_conda_forge()?));
    }
    run(&mut clippy)
}

/// For a machine on which rustup cannot add the target. Gives the folder that holds it.
fn library_from_conda_forge() -> Result<String> {
    let rustc = answer(command("rustc").arg("--version")).context("cannot ask rustc")?;
    let version = rustc.split(' ').nth(1).unwrap_or_default();
    let folder = root().join(format!("target/windows-library-{version}"));
    if !folder.join("lib/rustlib").join(TARGET).is_dir() {
        run(command("micromamba")
            .args([
                "create",
                "--yes",
                "--quiet",
                "--no-deps",
                "--override-channels",
                "--channel",
                "conda-forge",
            ])
            .arg(format!("rust-std-{TARGET}={version}"))
            .arg("--prefix")
            .arg(&folder))
        .with_context(|| format!("neither rustup nor micromamba could fetch Rust's library for {TARGET}"))?;
    }
    Ok(folder.display().to_string())
}
