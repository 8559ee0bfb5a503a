//! A small shell script guards each tree. It starts first, so there is no moment at which a crash of Berth
//! leaves the child unguarded, and it keeps the group's id from being reused.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::process::{Child, Command};

use super::ProcessTree;

/// Each running server takes about seven, and macOS starts a program with 256.
const WANTED_DESCRIPTORS: nix::sys::resource::rlim_t = 4096;

#[derive(Debug)]
pub struct Tree {
    pub child: Child,
    guard: Child,
}

pub fn spawn(mut command: Command) -> io::Result<ProcessTree> {
    static SPAWNED: AtomicU32 = AtomicU32::new(0);
    let serial = SPAWNED.fetch_add(1, Ordering::Relaxed);
    if serial == 0
        && let Err(error) = allow_more_descriptors()
    {
        tracing::warn!(%error, "could not raise the limit on open files");
    }
    let mark = format!("BERTH_TREE_{}_{}_{serial}", std::process::id(), crate::now_ms());

    // The script travels in a variable to keep process listings readable.
    let guard = Command::new("/bin/sh")
        .args(["-c", r#"eval "$GUARD""#, "berth-guard", &mark])
        .env_clear()
        .env("GUARD", include_str!("guard.sh"))
        .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
        .current_dir("/")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let group = guard.id().ok_or(io::ErrorKind::NotFound)?;

    let mut child = command.env(mark, "1").process_group(group.cast_signed()).spawn()?;
    Ok(ProcessTree {
        stdin: child.stdin.take(),
        stdout: child.stdout.take(),
        stderr: child.stderr.take(),
        tree: Tree { child, guard },
    })
}

fn allow_more_descriptors() -> nix::Result<()> {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, WANTED_DESCRIPTORS.min(hard).max(soft), hard)
}

impl Tree {
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    pub async fn end(mut self) -> io::Result<()> {
        // Waiting closes the guard's input, which sets it to work.
        self.guard.wait().await?;
        if self.child.try_wait()?.is_none() {
            self.child.kill().await?;
        }
        Ok(())
    }
}
