//! The `berth` command: the window's engine, with no web view.

mod arguments;
mod desktop;
mod failure;
mod history;
mod mcp;
mod progress;
mod session;
mod terminal;
mod turn;
mod undo;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::arguments::{Arguments, Command};
use crate::failure::Failure;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.expect("the system allows an event loop");
    let outcome = runtime.block_on(run(arguments));
    // A thread may still be waiting on stdin.
    runtime.shutdown_background();
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

async fn run(Arguments { folder, turn, flags, command }: Arguments) -> Result<(), Failure> {
    // clap misses this when one flag stands before the subcommand and one after.
    if flags.no_mcp && flags.mcp_config.is_some() {
        return Err(Failure::Usage("--no-mcp cannot be used with --mcp-config.".into()));
    }
    if !folder.is_dir() {
        let folder = folder.display();
        return Err(Failure::Usage(format!(
            "{folder} is not a folder or a command. To ask something, use -n."
        )));
    }
    match (command, turn.prompt.is_some()) {
        (Some(_), true) => Err(Failure::Usage("-n cannot be used with a command.".into())),
        (Some(Command::Mcp(command)), false) => mcp::run(&folder, flags, command).await,
        (Some(Command::Undo(arguments)), false) => undo::run(&folder, flags, arguments).await,
        (Some(Command::History(command)), false) => history::run(&folder, flags, command).await,
        (Some(Command::Completions { shell }), false) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "berth", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end());
            Ok(())
        }
        (None, true) => turn::run(&folder, flags, turn).await,
        (None, false) => desktop::open(&folder, &flags),
    }
}
