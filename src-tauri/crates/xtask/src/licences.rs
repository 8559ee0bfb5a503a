//! The licences of the libraries that end up in Berth's programs.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use spdx::{Expression, ParseMode};

use crate::shell::{answer, cargo, command, root};

/// Each lets Berth be given out under MIT. MPL asks only that changes to the library's own files stay open,
/// and OFL, a font's, that the font is not sold alone.
const ALLOWED: &[&str] = &[
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MIT-0",
    "MPL-2.0",
    "OFL-1.1",
    "Unicode-3.0",
    "Zlib",
];

const LIST_UI_LIBRARIES: &str = "Object.entries(require('./ui/package-lock.json').packages)
    .filter(([path, { dev, devOptional }]) => path && !dev && !devOptional)
    .map(([path, { version, license }]) => `${path.split('node_modules/').pop()} v${version}: ${license}`)
    .join('\\n')";

/// A line for each library on any system: its name and version, a colon, and its licence.
pub fn libraries() -> Result<BTreeSet<String>> {
    let mut tree = cargo("tree");
    tree.args(["--locked", "--package", "berth-cli", "--package", "berth-desktop", "--target", "all"]);
    tree.args(["--edges", "normal,no-proc-macro", "--prefix", "none", "--format", "{p}: {l}"]);
    let crates = answer(&mut tree).context("cannot list the crates")?;
    let packages = answer(command("node").current_dir(root()).args(["--print", LIST_UI_LIBRARIES]));
    let packages = packages.context("cannot list the UI's packages")?;
    let lines = crates.lines().chain(packages.lines());
    let others = lines.filter(|line| !line.is_empty() && !line.starts_with("berth-"));
    Ok(others.map(|line| line.trim_end_matches(" (*)").to_owned()).collect())
}

pub fn check() -> Result<()> {
    let libraries = libraries()?;
    let refused: Vec<_> = libraries.iter().filter(|line| !is_allowed(line)).collect();
    ensure!(refused.is_empty(), "these libraries' licences are not on the allowed list: {refused:#?}");
    eprintln!("\nThe licences of {} libraries are allowed.", libraries.len());
    Ok(())
}

fn is_allowed(line: &str) -> bool {
    let licence = line.rsplit(": ").next().unwrap_or_default();
    Expression::parse_mode(licence, ParseMode::LAX).is_ok_and(|expression| {
        expression.evaluate(|one| one.license.id().is_some_and(|id| ALLOWED.contains(&id.name)))
    })
}
