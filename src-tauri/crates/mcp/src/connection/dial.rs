//! Reaching a server: which transport and which handshake, and what to try when one fails.

use std::sync::Arc;
use std::time::Duration;

use berth_config::{Launch, Target};
use berth_protocol::{LogSource, ServerError, Transport};
use rmcp::RoleClient;
use rmcp::model::{ErrorCode, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::timeout;

use super::input::Client;
use super::{Connection, Services};
use crate::auth::Credentials;
use crate::log::Log;
use crate::packages;
use crate::transport::{
    Backlog, Process, Remote, SharedClient, Spawner, Wire, cause, open_http, open_sse, program, rejection,
};

/// Time to end a remote session politely.
const CLOSE_WAIT: Duration = Duration::from_millis(500);
/// rmcp's own fallback queues behind an HTTP probe that is never answered, so it needs a new connection.
const HTTP_PROBE_WAIT: Duration = Duration::from_secs(10);
/// How a modern server refuses `initialize`.
const WANTS_MODERN: [ErrorCode; 2] = [ErrorCode::UNSUPPORTED_PROTOCOL_VERSION, ErrorCode::METHOD_NOT_FOUND];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Route {
    /// Ask with `server/discover`, and fall back to `initialize` on the same connection.
    Probe,
    Legacy,
    /// No fallback, for a modern server that starts more slowly than the probe waits.
    Modern,
    Sse,
}

pub(crate) struct Dialer {
    pub launch: Launch,
    pub log: Arc<Log>,
    pub spawner: Spawner,
    pub http: Arc<SharedClient>,
    pub credentials: Option<Credentials>,
    pub services: Services,
}

/// Owns what a [`Connection`] runs on. Dropping it ends the connection and the process.
pub(crate) struct Session {
    pub connection: Arc<Connection>,
    /// The route to take first next time.
    pub route: Route,
    service: RunningService<RoleClient, Client>,
    process: Option<Process>,
}

impl Session {
    /// Why the server went away.
    pub async fn cause_of_loss(&mut self) -> ServerError {
        match self.process.take() {
            Some(process) => process.finish().await,
            None => ServerError::ServerConnectionLost,
        }
    }

    pub async fn close(mut self) {
        if let Err(error) = self.service.close_with_timeout(CLOSE_WAIT).await {
            tracing::warn!(%error, "a server's connection did not close cleanly");
        }
    }
}

impl Dialer {
    pub async fn dial(&self, remembered: Option<Route>) -> Result<Session, ServerError> {
        let (usual, other) = match self.launch.target() {
            Target::Stdio(_) => (Route::Probe, Route::Legacy),
            Target::Remote(remote) if remote.transport == Transport::Sse => (Route::Sse, Route::Probe),
            Target::Remote(_) => (Route::Probe, Route::Sse),
        };
        let is_stdio = matches!(self.launch.target(), Target::Stdio(_));
        let mut route = remembered.unwrap_or(usual);
        let mut tried = Vec::new();
        let mut reported = None;
        loop {
            tried.push(route);
            let error = match self.attempt(route).await {
                Ok(session) => return Ok(session),
                Err(error) => program::blame_sandbox(self.launch.target(), error),
            };
            self.log.write(LogSource::Host, &error.to_string());
            let candidates: &[Route] = match &error {
                ServerError::ServerRejected { rpc_code, .. }
                    if WANTS_MODERN.contains(&ErrorCode(*rpc_code)) =>
                {
                    &[Route::Modern, usual, other]
                }
                ServerError::ServerConnectionLost | ServerError::ServerTimedOut { .. }
                    if route == Route::Probe =>
                {
                    &[Route::Legacy]
                }
                ServerError::ServerRejected { .. }
                | ServerError::ServerHandshake { .. }
                | ServerError::ServerExited { .. }
                | ServerError::ServerKilled { .. }
                | ServerError::ServerNotMcp { .. }
                | ServerError::ServerHttpStatus { status: 400 | 404..=406, .. } => &[usual, other],
                _ => return Err(error),
            };
            let next = candidates.iter().copied().find(|route| !tried.contains(route));
            // The failure of a mere guess would only mislead.
            let is_guess = route == Route::Modern || (!is_stdio && route == other);
            let error = reported.filter(|_| is_guess).unwrap_or(match error {
                ServerError::ServerRejected { detail, .. } => ServerError::ServerHandshake { detail },
                other => other,
            });
            match next {
                Some(next) => (route, reported) = (next, Some(error)),
                None => return Err(error),
            }
        }
    }

    async fn attempt(&self, route: Route) -> Result<Session, ServerError> {
        let wire = Wire::new(self.log.clone());
        let client = Client::new(&self.launch, self.services.clone());
        let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
        let lifecycle = match route {
            Route::Probe => ClientLifecycleMode::Auto { preferred_versions, legacy_version: None },
            Route::Modern => ClientLifecycleMode::Discover { preferred_versions },
            Route::Legacy | Route::Sse => ClientLifecycleMode::Initialize,
        };
        let (served, process) = match self.launch.target() {
            Target::Stdio(target) => {
                let target = packages::prepare(self.launch.pins(), target, &self.log).await?;
                self.launch.pins().check_scripts()?;
                let (transport, process) = self.spawner.spawn(&target, wire.clone()).await?;
                (client.serve_with_lifecycle(Backlog::new(transport, &wire), lifecycle).await, Some(process))
            }
            Target::Remote(target) => {
                let remote = Remote::new(target, &self.http, self.credentials.clone(), self.log.clone())?;
                let served = if route == Route::Sse {
                    let transport = Backlog::new(open_sse(remote, wire.clone()).await?, &wire);
                    client.serve_with_lifecycle(transport, lifecycle).await
                } else {
                    let limit = if route == Route::Probe { HTTP_PROBE_WAIT } else { Duration::MAX };
                    let transport = Backlog::new(open_http(remote, wire.clone()), &wire);
                    timeout(limit, client.serve_with_lifecycle(transport, lifecycle))
                        .await
                        .map_err(|_| ServerError::ServerTimedOut { seconds: limit.as_secs() })?
                };
                (served, None)
            }
        };
        let service = match served.map_err(|error| self.explain(error)) {
            Ok(service) => service,
            Err(error) => {
                return Err(match process {
                    Some(process) if error == ServerError::ServerConnectionLost => process.finish().await,
                    _ => error,
                });
            }
        };

        let info = service.peer_info().expect("the handshake has set it");
        let is_modern = !info.protocol_version.has_initialize();
        let tools = info.capabilities.tools.as_ref();
        let connection = Arc::new(Connection {
            revision: info.protocol_version.to_string(),
            instructions: info
                .instructions
                .as_ref()
                .map(|text| self.log.secrets().read().mask(text).into_owned()),
            listed: watch::Sender::new(0),
            peer: service.peer().clone(),
            client: service.service().clone(),
            runtime: tokio::runtime::Handle::current(),
            is_modern,
            announces_tools: tools.is_some(),
            task_tools: Default::default(),
            needs_subscription: is_modern && tools.is_some_and(|tools| tools.list_changed == Some(true)),
            call_timeout: self.launch.tool_timeout(),
            wire,
        });
        let route = match route {
            Route::Probe if !is_modern => Route::Legacy,
            route => route,
        };
        Ok(Session { connection, route, service, process })
    }

    fn explain(&self, error: ClientInitializeError) -> ServerError {
        match error {
            ClientInitializeError::LegacyFallbackFailed { fallback, .. } => self.explain(*fallback),
            ClientInitializeError::TransportError { error, .. } => cause(&error),
            ClientInitializeError::ConnectionClosed(_) => ServerError::ServerConnectionLost,
            ClientInitializeError::NoCompatibleProtocolVersion { server_supported, .. } => {
                let revisions: Vec<_> = server_supported.iter().map(ProtocolVersion::as_str).collect();
                ServerError::ServerRevisionUnknown { revision: self.log.clean(&revisions.join(", ")) }
            }
            ClientInitializeError::JsonRpcError(error) => rejection(&error, &self.log),
            other => ServerError::ServerHandshake { detail: self.log.clean(&other.to_string()) },
        }
    }
}
