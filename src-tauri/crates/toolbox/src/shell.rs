//! `shell`.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use berth_platform::{Environment, ProcessTree, shell_command};
use encoding_rs::{Decoder, UTF_8};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc;

use crate::{OnOutput, RunOptions, ToolError};

/// This much of the start of the output is kept and streamed, and as much of its end is kept.
const KEPT_BYTES: usize = 512 << 10;
/// Longer than a process tree takes to end. It is used up only if a process got away with the pipe.
const DRAIN_TIME: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
struct ShellArguments {
    command: String,
}

type Chunks = mpsc::Receiver<io::Result<Vec<u8>>>;

pub(crate) async fn run(
    folder: &Path,
    environment: &Environment,
    arguments: &Value,
    options: RunOptions,
) -> Result<String, ToolError> {
    let ShellArguments { command } = Deserialize::deserialize(arguments)?;
    let (mut tree, mut chunks) = start(&command, folder, environment).map_err(ToolError::Shell)?;
    let mut output = Output::new(options.on_output);
    let work = async {
        let deadline = tokio::time::sleep(options.timeout);
        tokio::pin!(deadline);
        let status = loop {
            tokio::select! {
                status = tree.wait() => break Some(status?),
                () = &mut deadline => break None,
                Some(chunk) = chunks.recv() => output.push(&chunk?),
            }
        };
        // Ends whatever is left of the tree, which closes the pipe.
        drop(tree);
        let drain = async {
            while let Some(chunk) = chunks.recv().await {
                output.push(&chunk?);
            }
            io::Result::Ok(())
        };
        tokio::time::timeout(DRAIN_TIME, drain).await.unwrap_or(Ok(()))?;
        Ok(status)
    };
    let finished = options.cancel.run_until_cancelled(work).await;
    let status = finished.ok_or(ToolError::Cancelled)?.map_err(ToolError::Shell)?;
    let output = output.finish();
    match status {
        Some(status) if status.success() => Ok(output),
        Some(status) => Err(ToolError::CommandFailed { status: status.to_string(), output }),
        None => Err(ToolError::TimedOut { limit: options.timeout, output }),
    }
}

fn start(script: &str, folder: &Path, environment: &Environment) -> io::Result<(ProcessTree, Chunks)> {
    // One pipe for both streams keeps errors in their place among the other lines.
    let (reader, writer) = io::pipe()?;
    let mut command = shell_command(script);
    command.current_dir(folder).env_clear().envs(environment.for_child().iter());
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let (sender, chunks) = mpsc::channel(16);
    // Not `spawn_blocking`: the runtime would wait for a read that never ends before it shuts down.
    std::thread::Builder::new().name("shell output".into()).spawn(move || forward(reader, &sender))?;
    Ok((ProcessTree::spawn(command)?, chunks))
}

fn forward(mut reader: PipeReader, sender: &mpsc::Sender<io::Result<Vec<u8>>>) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        let chunk = match reader.read(&mut buffer) {
            Ok(0) => return,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map(|length| buffer[..length].to_vec()),
        };
        if sender.blocking_send(chunk).is_err() {
            return;
        }
    }
}

struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: usize,
    /// Holds on to a character that is split between two chunks.
    decoder: Decoder,
    on_output: Option<OnOutput>,
}

impl Output {
    fn new(on_output: Option<OnOutput>) -> Self {
        let decoder = UTF_8.new_decoder_without_bom_handling();
        Self { head: Vec::new(), tail: VecDeque::new(), left_out: 0, decoder, on_output }
    }

    fn push(&mut self, chunk: &[u8]) {
        let (early, late) = chunk.split_at(chunk.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend_from_slice(early);
        self.tail.extend(late);
        let excess = self.tail.len().saturating_sub(KEPT_BYTES);
        self.tail.drain(..excess);
        self.left_out += excess;

        let Some(on_output) = &self.on_output else { return };
        // Room for each byte, those held back included, to become a replacement character.
        let mut text = String::with_capacity(3 * (early.len() + 4));
        let (_all_read, _, _) = self.decoder.decode_to_string(early, &mut text, false);
        if !text.is_empty() {
            on_output(&text);
        }
    }

    fn finish(mut self) -> String {
        if self.head.is_empty() {
            return "[No output.]".into();
        }
        if self.left_out > 0 {
            self.head.extend(format!("\n[{} bytes of output were not kept.]\n", self.left_out).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}
