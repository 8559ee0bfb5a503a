//! Each tree is a job object, which Windows ends when Berth's handle on it closes.

use std::io;
use std::process::ExitStatus;

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::Command;

use super::ProcessTree;

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

#[derive(Debug)]
pub struct Tree {
    pub child: Box<dyn ChildWrapper>,
}

pub fn spawn(command: Command) -> io::Result<ProcessTree> {
    let mut child = CommandWrap::from(command)
        .wrap(CreationFlags(CREATE_NO_WINDOW))
        .wrap(KillOnDrop)
        .wrap(JobObject)
        .spawn()?;
    Ok(ProcessTree {
        stdin: child.stdin().take(),
        stdout: child.stdout().take(),
        stderr: child.stderr().take(),
        tree: Tree { child },
    })
}

impl Tree {
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        // The job's own `wait` would wait for every descendant.
        self.child.inner_mut().wait().await
    }

    pub async fn end(mut self) -> io::Result<()> {
        self.child.start_kill()?;
        self.child.wait().await.map(drop)
    }
}
