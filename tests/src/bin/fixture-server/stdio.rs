//! One message a line.

use std::io::{self, Write};
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::mpsc;

use crate::protocol::Server;

const JUNK: &[u8] =
    b"hello\n\n{\"level\":\"warn\",\"id\":1,\"error\":\"a log line\"}\n[INFO] \xff\xfe\n42\n\xef\xbb\xbf";

pub async fn serve(server: Arc<Server>) -> anyhow::Result<()> {
    let (out, mut outgoing) = mpsc::unbounded_channel::<String>();
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    loop {
        tokio::select! {
            biased;
            Some(message) = outgoing.recv() => {
                let (before, after) = if server.options.junk { (JUNK, "\r\n") } else { (&b""[..], "\n") };
                io::stdout().write_all(&[before, message.as_bytes(), after.as_bytes()].concat())?;
            }
            line = lines.next_line() => match line? {
                Some(line) => server.receive(serde_json::from_str(&line)?, out.clone()),
                None if server.options.ignore_eof => std::future::pending().await,
                None => return Ok(()),
            },
        }
    }
}
