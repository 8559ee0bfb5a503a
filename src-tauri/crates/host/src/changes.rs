//! What a turn did to the project's files, and taking it back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use berth_protocol::{ChangesError, ChangesReply, ChangesRequest, Reply};
use berth_undo::{Recorder, Recording};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::project::OpenProject;
use crate::{Host, Result, blocking};

impl Host {
    pub(crate) async fn changes_request(&self, request: ChangesRequest) -> Result<Reply> {
        let shown = self.0.state.lock().shown_project.clone();
        let folder = shown.as_deref().and_then(folder).ok_or(ChangesError::UndoNoFolder)?;
        let host = self.clone();
        // Tracked, so that quitting waits for an undo that is half done.
        let reply = blocking(move || {
            let (_tracked, recorder) = (host.0.tasks.token(), host.recorder(&folder));
            match request {
                ChangesRequest::ChangeSets { conversation } => {
                    recorder.change_sets(conversation.as_deref()).map(ChangesReply::ChangeSets)
                }
                ChangesRequest::ChangeDiff { set, file } => {
                    let secrets = host.secrets();
                    recorder
                        .diff(set, file, |text| secrets.mask(text).into_owned())
                        .map(ChangesReply::ChangeDiff)
                }
                ChangesRequest::PlanUndo { set, file } => {
                    recorder.plan(set, file).map(ChangesReply::UndoPlan)
                }
                ChangesRequest::Undo { set, files } => recorder.undo(set, &files).map(ChangesReply::Undone),
            }
        });
        Ok(Reply::Changes(reply.await?))
    }

    pub(crate) fn recorder(&self, folder: &Path) -> Recorder {
        let (home, user_home) = (&self.0.home, self.0.options.environment.user_home());
        Recorder::new(folder, home.root(), &home.berth_dir(), user_home.as_deref())
    }
}

fn folder(open: &OpenProject) -> Option<PathBuf> {
    Some(open.project.as_ref()?.folder().to_owned())
}

/// Records one turn. Until [`Self::begin`] it touches nothing.
pub struct TurnRecorder {
    host: Host,
    /// Taken when the recording begins.
    folder: Mutex<Option<PathBuf>>,
    /// Holds the first scan, which goes on if the turn stops waiting for it.
    scan: TaskTracker,
    recording: Arc<Mutex<Option<Recording>>>,
}

impl TurnRecorder {
    pub fn new(host: &Host, open: &OpenProject) -> Arc<Self> {
        let folder = Mutex::new(folder(open));
        Arc::new(Self { host: host.clone(), folder, scan: TaskTracker::new(), recording: Arc::default() })
    }

    /// Only the first call scans. A store that fails is reported, and the turn goes on.
    pub fn begin(
        &self,
        conversation: &str,
        turn: &str,
        halt: &CancellationToken,
    ) -> impl Future<Output = ()> + Send + use<> {
        if let Some(folder) = self.folder.lock().take() {
            let (host, slot, halt) = (self.host.clone(), self.recording.clone(), halt.clone());
            let (conversation, turn) = (conversation.to_owned(), turn.to_owned());
            self.scan.spawn_blocking(move || {
                match host.recorder(&folder).begin(&conversation, &turn, &halt) {
                    Ok(recording) => *slot.lock() = recording,
                    Err(error) => host.report(error),
                }
            });
        }
        let scan = self.scan.clone();
        scan.close();
        async move { scan.wait().await }
    }

    pub async fn finish(&self) {
        self.scan.close();
        self.scan.wait().await;
        let Some(recording) = self.recording.lock().take() else { return };
        if let Err(error) = blocking(move || recording.finish()).await {
            self.host.report(error);
        }
    }
}
