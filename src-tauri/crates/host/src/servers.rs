//! Inspecting and using the servers of the project on show, outside any turn.

use berth_config::{Launch, Plan, Server};
use berth_protocol::{
    Effect, Event, HostError, LogLine, Problem, Rule, ServerView, ToolHit, ToolOutput, ToolView,
};
use serde_json::Value;

use crate::project::Ready;
use crate::{Host, Result};

impl Ready {
    /// By id or by name.
    pub fn server(&self, name: &str) -> Result<&Server> {
        let servers = &self.loaded.servers;
        let found = servers.iter().find(|server| server.info.id == name);
        found.or_else(|| servers.iter().find(|server| server.info.name == name)).ok_or_else(|| {
            let known = servers.iter().map(|server| server.info.id.clone()).collect();
            HostError::UnknownServer { name: name.to_owned(), known }.into()
        })
    }

    /// Fails with the reason why the server may not run.
    pub fn launch(&self, name: &str) -> Result<&Launch> {
        match &self.server(name)?.plan {
            Plan::Run(launch) => Ok(launch),
            Plan::Blocked { problem, .. } => {
                Err(problem.clone().unwrap_or_else(|| HostError::ServerOff { name: name.to_owned() }.into()))
            }
        }
    }
}

impl Host {
    /// Waits until no server whose tools are unknown is still starting.
    pub async fn settled(&self) {
        self.shown().await.pool.settled().await;
    }

    pub async fn server(&self, name: &str) -> Result<ServerView> {
        let ready = self.shown().await;
        let server = ready.server(name)?;
        let pooled = ready.pool.servers().into_iter().find(|pooled| pooled.launch.id() == server.info.id);
        Ok(ready.open.server_view(server, pooled))
    }

    pub async fn tools(&self, name: &str) -> Result<Vec<ToolView>> {
        let ready = self.shown().await;
        Ok(ready.pool.tool_views(&ready.server(name)?.info.id))
    }

    pub async fn search_tools(&self, query: &str, limit: u32) -> Vec<ToolHit> {
        berth_agent::search_tools(&self.shown().await.pool.catalog(), query, limit as usize)
    }

    pub async fn connect(&self, name: &str) -> Result {
        let ready = self.shown().await;
        Ok(ready.pool.ready(ready.launch(name)?.id()).await?)
    }

    pub async fn run_tool(&self, name: &str, tool: &str, arguments: Value) -> Result<ToolOutput> {
        let ready = self.shown().await;
        berth_agent::run_by_hand(&ready.pool, ready.launch(name)?.id(), tool, arguments, &self.secrets())
            .await
    }

    pub async fn server_log(&self, name: &str) -> Result<Vec<LogLine>> {
        let ready = self.shown().await;
        let project = ready.open.key().unwrap_or_default();
        Ok(berth_mcp::read_log(&self.0.home, &project, &ready.server(name)?.info.id))
    }

    /// Reads the files again too, which is the cure for a locked keychain or a folder that was missing.
    pub(crate) async fn restart(&self, name: &str) -> Result {
        let ready = self.reload(&self.shown().await.open).await;
        ready.pool.restart(ready.launch(name)?.id());
        Ok(())
    }

    pub(crate) async fn add_rule(&self, mut rule: Rule) -> Result {
        rule.fingerprint = None;
        if let (Effect::Allow, Some(server)) = (rule.effect, &rule.server) {
            rule.fingerprint = Some(self.shown().await.server(server)?.info.fingerprint.clone());
        }
        self.0.store.add_rule(berth_agent::checked_rule(rule)?)?;
        self.publish_rules()
    }

    pub(crate) fn publish_rules(&self) -> Result {
        let rules = self.0.store.rules().map_err(Problem::from)?;
        self.emit(&Event::Rules { rules });
        Ok(())
    }
}
