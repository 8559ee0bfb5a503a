//! Servers and models that misbehave, against the `berth` command under a cap on its memory.
//!
//! With `--nocapture`, each case prints Berth's peak memory.

mod models;
mod servers;
mod soak;
mod window;

use berth_tests::sandbox::{Process, Sandbox, built};
use tokio::process::Child;

/// Past this an allocation fails, and Berth aborts.
const CAP_MEBIBYTES: u32 = 512;

/// It also starts with as few descriptors as macOS gives.
fn start_capped(user: &Sandbox, arguments: &[&str]) -> (Process, Child) {
    let script = format!("ulimit -d {} && ulimit -S -n 256 && exec \"$0\" \"$@\"", CAP_MEBIBYTES << 10);
    let child = user.command("sh").args(["-c", &script]).arg(built("berth")).args(arguments).spawn().unwrap();
    let process = Process { id: child.id().unwrap().cast_signed(), command: "berth".into() };
    (process, child)
}

/// `None` once the process has ended.
fn peak_mebibytes(process: &Process) -> Option<u64> {
    Some(process.figure("status", "VmHWM")? >> 10)
}
