//! Makes this system's installers with Tauri's bundler, from the settings in `packaging/`.

use std::env::consts::{EXE_SUFFIX, OS};
use std::fs;

use anyhow::{Context, Result};

use crate::licences;
use crate::shell::{answer, built, command, npm, root, run};

const BUNDLER: &str = "@tauri-apps/cli@2.13.1";

/// Both programs are already built.
pub fn bundle() -> Result<()> {
    let staged = root().join("target/package");
    fs::create_dir_all(&staged)?;

    let berth = built("release", &format!("berth{EXE_SUFFIX}"))?;
    // The bundler wants a second program to have the target in its name.
    let target = answer(command("rustc").args(["--print", "host-tuple"])).context("cannot ask rustc")?;
    fs::copy(&berth, staged.join(format!("berth-{target}{EXE_SUFFIX}")))?;
    for shell in ["bash", "fish", "zsh"] {
        let script = answer(command(&berth).args(["completions", shell])).context("cannot run berth")?;
        fs::write(staged.join(format!("completions.{shell}")), script + "\n")?;
    }
    fs::write(staged.join("libraries.txt"), Vec::from_iter(licences::libraries()?).join("\n") + "\n")?;

    let kinds = match OS {
        "macos" => "dmg",
        "windows" => "nsis",
        _ => "deb,rpm",
    };
    run(npm()
        .current_dir(root())
        .args(["exec", "--yes", "--package", BUNDLER, "--", "tauri", "bundle"])
        .args(["--config", "packaging/bundle.json", "--bundles", kinds]))?;
    if OS == "linux" && answer(command("dpkg-deb").arg("--version")).is_some() {
        shrink_debian_package()?;
    }
    Ok(())
}

/// The bundler knows only gzip. xz also finds the code that the two programs have in common.
fn shrink_debian_package() -> Result<()> {
    let unpacked = root().join("target/package/unpacked");
    for entry in built("release", "bundle/deb")?.read_dir()? {
        let package = entry?.path();
        if package.extension().is_some_and(|extension| extension == "deb") {
            run(command("dpkg-deb").arg("--raw-extract").args([&package, &unpacked]))?;
            run(command("dpkg-deb")
                .args(["-Zxz", "-z9", "--root-owner-group", "--build"])
                .args([&unpacked, &package]))?;
            fs::remove_dir_all(&unpacked)?;
        }
    }
    Ok(())
}
