//! A server as a child process, with one message a line.

use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use berth_config::StdioTarget;
use berth_platform::ProcessTree;
use berth_protocol::{LogSource, ServerError};
use futures::{FutureExt, StreamExt};
use rmcp::model::ServerJsonRpcMessage;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::time::{sleep, timeout};
use tokio_util::codec::{AnyDelimiterCodec, Decoder};
use tokio_util::io::ReaderStream;
use tokio_util::sync::DropGuard;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::pace::{Pace, as_lines};
use super::salvage::{END_BYTES, reply_id};
use super::{Duplex, INCOMING_MESSAGES, MESSAGE_BYTES, Wire, program};

/// Time for a server to leave by itself once its input is closed.
const EXIT_WAIT: Duration = Duration::from_secs(1);
/// Time to read what is left in a pipe, which a grandchild may hold open for ever.
const DRAIN_WAIT: Duration = Duration::from_millis(250);
const STDERR_LINE_BYTES: usize = 1 << 20;

pub(crate) struct Spawner {
    pub tasks: TaskTracker,
    /// Held for the life of a process, so that its successor never fights it over a port or a lock file.
    pub turn: Arc<Mutex<()>>,
    pub on_stderr: Arc<dyn Fn() + Send + Sync>,
    /// The id of the process that it started last.
    pub latest: AtomicU32,
}

/// Dropping it ends the process and all that it started.
pub(crate) struct Process {
    stop: DropGuard,
    ended: oneshot::Receiver<ServerError>,
}

impl Process {
    /// Ends the process if it still runs, and says how it ended.
    pub async fn finish(self) -> ServerError {
        drop(self.stop);
        self.ended.await.unwrap_or(ServerError::ServerConnectionLost)
    }
}

impl Spawner {
    pub async fn spawn(
        &self,
        target: &StdioTarget,
        wire: Arc<Wire>,
    ) -> Result<(Duplex, Process), ServerError> {
        let turn = self.turn.clone().lock_owned().await;
        wire.log.forget_stderr();
        target.environment.iter().for_each(|(_, value)| wire.log.mask_each_line(value));
        let mut tree = program::start(target, &wire.log)?;
        self.latest.store(tree.id().unwrap_or_default(), Ordering::Relaxed);
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (tree.stdin.take(), tree.stdout.take(), tree.stderr.take())
        else {
            unreachable!("all three are piped");
        };
        let (queue, outgoing) = mpsc::unbounded_channel();
        let (received, incoming) = mpsc::channel(INCOMING_MESSAGES);
        let (report, ended) = oneshot::channel();
        let pipes = Pipes {
            stdin: AbortOnDropHandle::new(tokio::spawn(write(stdin, outgoing, wire.clone()))),
            stdout: AbortOnDropHandle::new(tokio::spawn(read_stdout(stdout, wire.clone(), received))),
            stderr: AbortOnDropHandle::new(tokio::spawn(read_stderr(
                stderr,
                wire.clone(),
                self.on_stderr.clone(),
            ))),
        };
        let supervised = supervise(tree, pipes, wire.clone(), report);
        self.tasks.spawn(supervised.map(|()| drop(turn)));

        let process = Process { stop: wire.lost.clone().drop_guard(), ended };
        // Queued at once, so that a cancellation never overtakes its request.
        let send = move |text| {
            let (report, written) = oneshot::channel();
            // If nothing takes the line, the report is dropped with it.
            queue.send((text, report)).ok();
            written.map(|written| written.map_err(|_| ServerError::ServerConnectionLost)).boxed()
        };
        Ok((Duplex { wire, send: Box::new(send), incoming }, process))
    }
}

struct Pipes {
    stdin: AbortOnDropHandle<()>,
    stdout: AbortOnDropHandle<()>,
    stderr: AbortOnDropHandle<()>,
}

async fn supervise(
    mut tree: ProcessTree,
    pipes: Pipes,
    wire: Arc<Wire>,
    report: oneshot::Sender<ServerError>,
) {
    tokio::select! {
        () = wire.lost.cancelled() => {}
        () = tree.wait().then(|_| sleep(DRAIN_WAIT)) => wire.lost.cancel(),
    }
    let status = timeout(EXIT_WAIT, tree.wait()).await.ok().and_then(Result::ok);
    drop(pipes.stdin);
    let (_, ()) = tokio::join!(timeout(DRAIN_WAIT, pipes.stderr), tree.terminate(Duration::ZERO));
    drop(pipes.stdout);
    let ending = status.map_or("Stopped".to_owned(), |status| format!("Ended with {status}"));
    wire.log.write(LogSource::Host, &ending);
    // Nobody waits for the reason when Berth itself stopped the server.
    report.send(describe(status, wire.log.stderr_tail())).ok();
}

fn describe(status: Option<ExitStatus>, stderr: String) -> ServerError {
    match status.map(|status| status.code()) {
        Some(Some(exit_code)) => ServerError::ServerExited { exit_code, stderr },
        Some(None) => ServerError::ServerKilled { stderr },
        None => ServerError::ServerConnectionLost,
    }
}

/// Returning closes the server's input, which asks it to exit.
async fn write(
    mut stdin: ChildStdin,
    mut outgoing: mpsc::UnboundedReceiver<(String, oneshot::Sender<()>)>,
    wire: Arc<Wire>,
) {
    loop {
        let (line, report) = tokio::select! {
            biased;
            Some((line, report)) = outgoing.recv() => (line + "\n", report),
            () = wire.lost.cancelled() => return,
        };
        if let Err(error) = stdin.write_all(line.as_bytes()).await {
            wire.log.write(LogSource::Host, &format!("Could not write to the server: {error}"));
            return wire.lost.cancel();
        }
        report.send(()).ok();
    }
}

async fn read_stdout(stdout: ChildStdout, wire: Arc<Wire>, received: mpsc::Sender<ServerJsonRpcMessage>) {
    // Dropped before `received`, so that whoever sees the stream end also sees the server as lost.
    let _lost = wire.lost.clone().drop_guard();
    let mut stdout = BufReader::with_capacity(64 * 1024, stdout);
    let mut pace = Pace::new();
    loop {
        pace.count(1).await;
        let messages = match read_messages(&mut stdout, &wire).await {
            Ok(Some(messages)) => messages,
            Ok(None) => return,
            Err(error) => {
                return wire.log.write(LogSource::Host, &format!("Could not read from the server: {error}"));
            }
        };
        for message in messages {
            // Reading goes on with nobody listening, or a server that is closing down would meet a broken pipe.
            received.send(message).await.ok();
        }
    }
}

/// The messages of the next line, or `None` at the end.
async fn read_messages(
    stdout: &mut BufReader<ChildStdout>,
    wire: &Wire,
) -> std::io::Result<Option<Vec<ServerJsonRpcMessage>>> {
    let mut read_more = async |line: &mut Vec<u8>| {
        let length = (&mut *stdout).take(MESSAGE_BYTES as u64).read_until(b'\n', line).await?;
        std::io::Result::Ok(length == MESSAGE_BYTES && !line.ends_with(b"\n"))
    };
    let mut line = Vec::new();
    if !read_more(&mut line).await? {
        return Ok((!line.is_empty()).then(|| wire.decode(&String::from_utf8_lossy(&line))));
    }
    let start = line[..END_BYTES].to_vec();
    loop {
        Pace::new().count(as_lines(line.len())).await;
        line.drain(..line.len() - END_BYTES);
        if !read_more(&mut line).await? {
            return Ok(Some(wire.too_large(reply_id(&start, &line)).into_iter().collect()));
        }
    }
}

async fn read_stderr(stderr: ChildStderr, wire: Arc<Wire>, on_line: Arc<dyn Fn() + Send + Sync>) {
    // Progress bars end their lines with a carriage return alone.
    let mut lines = AnyDelimiterCodec::new_with_max_length(b"\r\n".to_vec(), Vec::new(), STDERR_LINE_BYTES);
    let mut pace = Pace::new();
    let mut buffer = bytes::BytesMut::new();
    let mut chunks = ReaderStream::new(stderr).chain(futures::stream::iter([Ok("\n".into())]));
    while let Some(Ok(chunk)) = chunks.next().await {
        pace.count(as_lines(chunk.len())).await;
        buffer.extend_from_slice(&chunk);
        while let Some(line) = lines.decode(&mut buffer).transpose() {
            match line {
                Ok(line) => wire.log.write(LogSource::Stderr, &String::from_utf8_lossy(&line)),
                Err(_) => wire.log.write(LogSource::Host, "Dropped an overlong line of stderr"),
            }
            pace.count(1).await;
        }
        on_line();
    }
}
