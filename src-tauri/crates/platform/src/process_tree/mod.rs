//! A child process whose descendants cannot outlive it, nor Berth, even when Berth is killed.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// Dropping it ends the whole tree in the background.
#[derive(Debug)]
pub struct ProcessTree {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    tree: system::Tree,
}

impl ProcessTree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        system::spawn(command)
    }

    /// The first process's id, until it has ended.
    pub fn id(&self) -> Option<u32> {
        self.tree.child.id()
    }

    /// Waits for the first process alone. It is safe to cancel.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.tree.wait().await
    }

    /// Closes stdin and gives the first process `grace` to exit. Then all that is left is asked to end, and
    /// killed two seconds later. A caller that took `stdin` drops it first.
    pub async fn terminate(mut self, grace: Duration) {
        self.stdin = None;
        // However this wait ends, the next step deals with what is left.
        tokio::time::timeout(grace, self.wait()).await.ok();
        if let Err(error) = self.tree.end().await {
            tracing::warn!("could not end a process tree: {error}");
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::Stdio;

    use tokio::io::{AsyncBufReadExt, BufReader};

    use super::*;

    /// One grandchild ignores TERM, one leaves the process group, and one clears its environment.
    async fn stubborn_tree() -> (ProcessTree, Vec<String>) {
        let mut command = crate::shell_command(
            "sh -c 'trap \"\" TERM; echo $$; exec sleep 600' & setsid sh -c 'echo $$; exec sleep 600' &
             env -i /bin/sh -c 'echo $$; exec sleep 600' & echo $$; wait",
        );
        command.stdout(Stdio::piped());
        let mut tree = ProcessTree::spawn(command).unwrap();
        let mut lines = BufReader::new(tree.stdout.take().unwrap()).lines();
        let mut ids = Vec::new();
        while ids.len() < 4 {
            ids.push(lines.next_line().await.unwrap().unwrap());
        }
        assert!(ids.iter().all(|id| is_alive(id)));
        (tree, ids)
    }

    fn is_alive(id: &str) -> bool {
        std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    }

    async fn all_end(ids: &[String]) {
        let ended = async {
            while ids.iter().any(|id| is_alive(id)) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), ended).await.expect("a process survived");
    }

    #[tokio::test]
    async fn terminate_ends_every_descendant() {
        let (tree, ids) = stubborn_tree().await;
        tree.terminate(Duration::ZERO).await;
        all_end(&ids).await;
    }

    #[tokio::test]
    async fn dropping_ends_every_descendant() {
        let (tree, ids) = stubborn_tree().await;
        drop(tree);
        all_end(&ids).await;
    }
}
