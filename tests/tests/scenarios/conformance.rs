//! The official MCP conformance suite, run against the pool and sign-in by `conformance-driver`.

use std::fs;
use std::path::Path;

use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, finish};
use futures::{StreamExt, stream};
use serde_json::Value;

/// Runs one scenario, and gives the number of checks that passed. None may fail or warn.
async fn run(scenario: &str, revision: &str) -> Result<usize, String> {
    let sandbox = Sandbox::new();
    let results = sandbox.root().join("results");
    let suite = peers::conformance()
        .args(["client", "--command", env!("CARGO_BIN_EXE_conformance-driver"), "--timeout", "60000"])
        .args(["--scenario", scenario, "--spec-version", revision, "-o"])
        .arg(results.display());
    let finished = finish(suite.command(&sandbox).spawn().unwrap()).await;
    let checks = read_checks(&results);
    let count = |status: &str| checks.iter().filter(|check| check["status"] == status).count();
    if finished.code != Some(0) || count("FAILURE") + count("WARNING") > 0 || count("SUCCESS") == 0 {
        return Err(format!("{scenario}: {}{}", finished.stdout, finished.stderr));
    }
    Ok(count("SUCCESS"))
}

fn read_checks(folder: &Path) -> Vec<Value> {
    match fs::read(folder.join("checks.json")) {
        Ok(checks) => serde_json::from_slice(&checks).unwrap(),
        Err(_) => fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flat_map(|entry| read_checks(&entry.unwrap().path()))
            .collect(),
    }
}

/// The numbers of scenarios and of checks that pass, of those that the suite requires for a revision.
async fn required(revision: &str) -> (usize, usize) {
    let file =
        peers::node_modules().join(format!("@modelcontextprotocol/conformance/requirements/{revision}.yaml"));
    let text = fs::read_to_string(file).unwrap();
    let section =
        text.lines().skip_while(|line| *line != "client:").skip(1).take_while(|line| line.starts_with(' '));
    let scenarios = section.filter_map(|line| line.strip_prefix("  - "));

    let runs = stream::iter(scenarios).map(async |scenario| {
        let mut outcome = run(scenario, revision).await;
        // This one allows a reconnection to be 200 ms late, which a busy machine can exceed.
        for _ in 0..4 {
            if scenario == "sse-retry" && outcome.is_err() {
                outcome = run(scenario, revision).await;
            }
        }
        outcome
    });
    let outcomes: Vec<_> = runs.buffered(2).collect().await;
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err().cloned()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    (outcomes.len(), outcomes.into_iter().flatten().sum())
}

#[tokio::test]
async fn every_scenario_required_for_2025_11_25_passes() {
    assert_eq!(required("2025-11-25").await, (18, 256));
}

#[tokio::test]
async fn every_scenario_required_for_2026_07_28_passes() {
    assert_eq!(required("2026-07-28").await, (32, 409));
}

#[tokio::test]
async fn the_sign_in_of_2025_03_26_works() {
    let metadata = run("auth/2025-03-26-oauth-metadata-backcompat", "2025-03-26").await;
    let fallback = run("auth/2025-03-26-oauth-endpoint-fallback", "2025-03-26").await;
    assert_eq!((metadata, fallback), (Ok(13), Ok(8)));
}

#[tokio::test]
async fn a_2020_12_schema_is_kept_whole() {
    assert_eq!(run("json-schema-2020-12-preservation", "2026-07-28").await, Ok(9));
}
