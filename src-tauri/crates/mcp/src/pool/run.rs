//! The task behind a server's state: start, list, follow changes, and decide what comes after the end.
//!
//! A task can outlive its state for a moment. So it changes the state only through [`Server::update`], which
//! refuses once the task has been told to stop.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use berth_protocol::{LogSource, ServerError, SignInError};
use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::PoolMode;
use super::cache::Listing;
use super::server::{Inner, Keep, Server, State};
use crate::connection::Session;

/// This many losses within the period are a crash loop. The server then rests for one period.
const MAX_LOSSES: usize = 5;
const LOSS_PERIOD: Duration = Duration::from_secs(60);
const MAX_RETRY_PAUSE: Duration = Duration::from_secs(60);
/// Keeps a server that announces a change with every list from being asked without pause.
const RELIST_PAUSE: Duration = Duration::from_millis(250);

enum End {
    NotStarted(ServerError),
    Lost(ServerError),
    /// The state has moved on already.
    Left,
}

impl Server {
    fn update<T>(&self, stop: &CancellationToken, change: impl FnOnce(&mut Inner) -> T) -> Option<T> {
        let mut inner = self.inner.lock();
        let outcome = (!stop.is_cancelled()).then(|| change(&mut inner));
        self.shared.announce();
        outcome
    }

    /// Boxed because one run can lead to the next.
    pub fn run(self: Arc<Self>, stop: CancellationToken) -> BoxFuture<'static, ()> {
        let run = async move {
            let mut session = None;
            let end = tokio::select! {
                biased;
                () = stop.cancelled() => End::Left,
                end = self.serve(&stop, &mut session) => end,
                error = self.watch_start(&stop) => End::NotStarted(error),
            };
            match end {
                End::NotStarted(error) => self.update(&stop, |inner| self.fail(inner, error)),
                End::Lost(error) => self.update(&stop, |inner| self.recover(inner, error)),
                End::Left => None,
            };
            if let Some(session) = session {
                session.close().await;
            }
        };
        run.boxed()
    }

    async fn serve(&self, stop: &CancellationToken, slot: &mut Option<Session>) -> End {
        let remembered = self.inner.lock().listing.as_ref().map(|listing| listing.route);
        let session = match self.dialer.dial(remembered).await {
            Ok(session) => slot.insert(session),
            Err(error) => return End::NotStarted(error),
        };
        let connection = session.connection.clone();
        let work = async {
            self.list(stop, session).await?;
            self.update(stop, |inner| {
                inner.state = match std::mem::replace(&mut inner.state, State::Idle) {
                    State::Starting { task, .. } => {
                        State::Running { _task: task, connection: connection.clone() }
                    }
                    other => other,
                };
                (inner.failed_starts, inner.last_loss) = (0, None);
            });
            tokio::select! {
                () = connection.wire.lost.cancelled() => Ok(true),
                () = self.keep_library(stop, &connection, self.stop_when_unwanted(stop)) => Ok(false),
                never = self.follow_changes(stop, session) => match never {},
            }
        };
        // The subscription goes out first, so that no change falls between it and the list.
        let was_lost = tokio::select! {
            biased;
            never = connection.listen() => match never {},
            was_lost = work => was_lost,
        };
        match was_lost {
            Ok(true) => End::Lost(session.cause_of_loss().await),
            Ok(false) => End::Left,
            Err(ServerError::ServerConnectionLost) => End::NotStarted(session.cause_of_loss().await),
            Err(error) => End::NotStarted(error),
        }
    }

    async fn list(&self, stop: &CancellationToken, session: &Session) -> Result<(), ServerError> {
        let connection = &session.connection;
        let changes = *connection.wire.tool_changes.borrow();
        let listing = Listing {
            route: session.route,
            revision: connection.revision.clone(),
            instructions: connection.instructions.clone(),
            tools: connection.list_tools().await?,
        };
        let launch = self.launch().clone();
        let compared = tokio::task::spawn_blocking(move || listing.compared(&launch));
        // It fails only when the runtime is ending.
        let listing = compared.await.map_err(|_| ServerError::ServerConnectionLost)?;
        let file = self.listing_file();
        self.update(stop, |inner| {
            inner.set_listing(Some(listing.clone()));
            self.shared.write_in_background(move || file.save(&listing));
        });
        connection.listed.send_replace(changes);
        Ok(())
    }

    async fn follow_changes(&self, stop: &CancellationToken, session: &Session) -> Infallible {
        let connection = &session.connection;
        let mut changes = connection.wire.tool_changes.subscribe();
        changes.mark_changed();
        while changes.changed().await.is_ok() {
            if *changes.borrow() == *connection.listed.borrow() {
                continue;
            }
            let limit = self.launch().tool_timeout();
            let listed = timeout(limit, self.list(stop, session)).await;
            if let Err(error) =
                listed.unwrap_or(Err(ServerError::ServerTimedOut { seconds: limit.as_secs() }))
            {
                self.dialer.log.write(LogSource::Host, &format!("Kept the last tool list. {error}"));
            }
            sleep(RELIST_PAUSE).await;
        }
        pending().await
    }

    async fn stop_when_unwanted(&self, stop: &CancellationToken) {
        loop {
            // Checked and left under one lock, so that no call is handed a server that is about to stop.
            let keep = self.update(stop, |inner| {
                if inner.keep <= Keep::Until(Instant::now()) {
                    inner.state = State::Idle;
                }
                inner.keep
            });
            match keep {
                Some(Keep::Until(deadline)) => sleep_until(deadline).await,
                Some(Keep::Open) => pending().await,
                None => return,
            }
        }
    }

    /// Ends a remote server's start when its time is up. A program is only reported, since it may be in the
    /// middle of an install that would begin again from nothing.
    async fn watch_start(&self, stop: &CancellationToken) -> ServerError {
        let limit = self.launch().startup_timeout();
        sleep(limit).await;
        let seconds = limit.as_secs_f64().ceil() as u64;
        if self.is_remote() && !matches!(self.inner.lock().state, State::Running { .. }) {
            return ServerError::ServerTimedOut { seconds };
        }
        self.update(stop, |inner| {
            if let State::Starting { overdue, .. } = &mut inner.state {
                *overdue =
                    Some(ServerError::ServerStillStarting { seconds, stderr: self.dialer.log.stderr_tail() });
            }
        });
        pending().await
    }

    pub fn fail(self: &Arc<Self>, inner: &mut Inner, error: ServerError) {
        let retries = self.is_remote()
            && matches!(self.shared.options.mode, PoolMode::Window | PoolMode::Headless)
            && may_pass(&error);
        let pause = Duration::from_secs(2u64.saturating_pow(inner.failed_starts)).min(MAX_RETRY_PAUSE);
        inner.failed_starts += 1;
        inner.failed_account = self.account();
        // The error stays on show during a retry, until it is replaced or the server runs.
        let retry = retries.then(|| {
            self.after(pause, |server, inner| {
                let overdue = inner.error().cloned();
                inner.state = State::Starting { task: server.spawn(Self::run), overdue };
            })
        });
        inner.state = State::Failed { error, _retry: retry };
    }

    /// A server that went away keeps its tools on offer, and starts again when it is needed.
    fn recover(self: &Arc<Self>, inner: &mut Inner, error: ServerError) {
        inner.last_loss = Some(error);
        inner.losses.retain(|at| at.elapsed() < LOSS_PERIOD);
        inner.losses.push_back(Instant::now());
        if inner.losses.len() < MAX_LOSSES {
            return self.stand_by(inner);
        }
        let error = ServerError::ServerKeepsStopping { count: MAX_LOSSES as u32 };
        inner.state = State::Failed { error, _retry: Some(self.after(LOSS_PERIOD, Self::stand_by)) };
    }

    fn stand_by(self: &Arc<Self>, inner: &mut Inner) {
        if self.stays_connected() { self.start(inner) } else { inner.state = State::Idle }
    }

    fn after(
        self: &Arc<Self>,
        pause: Duration,
        change: fn(&Arc<Self>, &mut Inner),
    ) -> tokio_util::sync::DropGuard {
        self.spawn(move |server, stop| async move {
            stop.run_until_cancelled(sleep(pause)).await;
            server.update(&stop, |inner| change(&server, inner));
        })
    }
}

fn may_pass(error: &ServerError) -> bool {
    matches!(
        error,
        ServerError::ServerUnreachable { .. }
            | ServerError::ServerConnectionLost
            | ServerError::ServerTimedOut { .. }
            | ServerError::ServerHttpStatus { status: 408 | 429 | 500.., .. }
            | ServerError::SignIn(
                SignInError::SignInServiceUnreachable { .. }
                    | SignInError::SignInServiceFailing { .. }
                    | SignInError::SignInBusy
            )
    )
}
