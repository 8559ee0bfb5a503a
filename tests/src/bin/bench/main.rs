//! `cargo xtask bench`. `docs/performance.md` has the method and the figures.

mod compare;
mod hosts;
mod job;
mod table;
mod wide;
mod wide_window;
mod window;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::hosts::Host;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The command, beside Codex, OpenCode and dcode
    Peers,
    /// The same jobs, for Berth alone
    Alone,
    /// The window, beside an empty one
    Window,
    /// Each feature of the command at its usual size and at ten times that
    Wide,
    /// The same for the window
    WideWindow,
}

#[derive(Parser)]
#[command(name = "cargo xtask bench")]
struct Arguments {
    #[arg(default_values = ["peers", "window", "wide", "wide-window"])]
    parts: Vec<Part>,
    /// Each figure is the median of this many
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Adds a job with these tools: one definition a line, each with the name of its `server`
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let Arguments { parts, runs, tools } = Arguments::parse();
    // The other hosts would call home.
    berth_tests::peers::require_isolation();
    for part in parts {
        match part {
            Part::Peers => compare::run(&Host::ALL, runs.into(), tools.as_deref()).await?,
            Part::Window => window::run(runs.into()).await?,
            Part::Wide => wide::run(runs.into()).await?,
            Part::WideWindow => wide_window::run().await?,
            Part::Alone => compare::run(&[Host::Berth], runs.into(), tools.as_deref()).await?,
        }
    }
    Ok(())
}
