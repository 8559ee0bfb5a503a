//! Installs what a build or a test run needs and the machine lacks.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::shell::{answer, command, npm, root, run};

/// Debian's names for the packages that one job needs.
type Packages = &'static [&'static str];

pub const COMPILER: Packages = &["build-essential", "git", "pkg-config"];

pub const WEB_VIEW: Packages = &["libdbus-1-dev", "librsvg2-dev", "libwebkit2gtk-4.1-dev", "libxdo-dev"];

pub const TESTS: Packages = &[
    // A desktop for the real window.
    "dbus",
    "fonts-noto-cjk",
    "openbox",
    "webkit2gtk-driver",
    "wmctrl",
    "xdotool",
    "xvfb",
    // Its keychain.
    "gnome-keyring",
    "libsecret-tools",
    // The window from which a folder is dragged.
    "gir1.2-gtk-3.0",
    "python3-gi",
    // Third-party servers, and the network namespace that they run in.
    "chromium",
    "iproute2",
    "python3-venv",
    "util-linux",
    // The sandbox.
    "bubblewrap",
];

/// The oldest Node that Vite runs on.
const NODE: [u32; 2] = [20, 19];

pub fn system_packages(groups: &[Packages]) -> Result<()> {
    let wanted = groups.concat();
    if answer(command("apt-get").arg("--version")).is_none() {
        eprintln!("{}", install_by_hand(&wanted));
        return Ok(());
    }
    let missing: Vec<_> = wanted.into_iter().filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }

    let is_root = answer(command("id").arg("-u")).as_deref() == Some("0");
    let apt = || {
        let mut apt = command(if is_root { "env" } else { "sudo" });
        apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]);
        apt
    };
    run(apt().arg("update"))
        .and_then(|()| run(apt().args(["install", "--no-install-recommends"]).args(&missing)))
        .with_context(|| format!("install these packages as root, then try again: {}", missing.join(" ")))
}

fn is_installed(package: &str) -> bool {
    answer(command("dpkg-query").args(["--show", "--showformat=${db:Status-Status}\n", package]))
        .is_some_and(|states| states.lines().any(|state| state == "installed"))
}

fn install_by_hand(packages: &[&str]) -> String {
    let needs = match std::env::consts::OS {
        "macos" => "Xcode's command line tools (`xcode-select --install`)".to_owned(),
        "windows" => "Visual Studio's C++ build tools, WebView2 and Git".to_owned(),
        _ => format!("your system's equivalents of these Debian packages: {}", packages.join(" ")),
    };
    format!(
        "System packages are installed for you only with apt. If a step fails, check that you have {needs}."
    )
}

pub fn ui_packages() -> Result<()> {
    let found = answer(command("node").args(["--print", "process.versions.node"]));
    let version: Vec<u32> =
        found.iter().flat_map(|text| text.split('.')).map_while(|n| n.parse().ok()).collect();
    ensure!(
        version.as_slice() >= NODE.as_slice(),
        "the UI is built with Node {}.{} or later, and PATH has {}. Install it from https://nodejs.org.",
        NODE[0],
        NODE[1],
        found.as_deref().unwrap_or("none"),
    );

    let lock = fs::read(root().join("ui/package-lock.json")).context("cannot read ui/package-lock.json")?;
    let installed_from = root().join("ui/node_modules/.installed-from.json");
    if fs::read(&installed_from).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    run(npm().args(["ci", "--no-audit", "--no-fund"]))?;
    fs::write(installed_from, lock).context("cannot record what npm installed")
}
