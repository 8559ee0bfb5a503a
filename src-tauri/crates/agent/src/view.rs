//! What a tool's view asks of its server. Its calls pass the gate that the model's do.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use berth_config::{Home, Launch, Secrets};
use berth_mcp::{CallError, CallOptions, Pool};
use berth_protocol::{AgentError, AppError, CallOutcome, ConversationSummary, Problem, RuleId};
use berth_store::Store;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::calls::{Call, Failure, object};
use crate::checkpoint::{Checkpoint, Next};
use crate::execute::call_failure;
use crate::gate::Guard;
use crate::masking::Mask;
use crate::tool::Tool;
use crate::validation::Validators;
use crate::{Attendance, Front};

pub struct ViewSetup {
    pub store: Store,
    pub conversation: ConversationSummary,
    pub home: Home,
    pub folder: Option<PathBuf>,
    pub config_files: Vec<PathBuf>,
    pub pool: Pool,
    /// The one server that the view may use.
    pub launch: Launch,
    pub secrets: Box<dyn Fn() -> Secrets + Send + Sync>,
    pub front: Arc<dyn Front>,
}

/// A view's way to its server. Dropping a request's future withdraws its question, or cancels it at the server.
pub struct ViewLine {
    setup: ViewSetup,
    guard: Guard,
    validators: Validators,
    /// A rule's limit for a turn holds for as long as the view is open.
    rule_uses: Mutex<HashMap<RuleId, u32>>,
    /// Held while a question is open, so that a view cannot bury the window in cards.
    pub asking: tokio::sync::Mutex<()>,
}

impl ViewLine {
    pub fn new(setup: ViewSetup) -> Self {
        Self {
            guard: Guard::new(setup.home.root(), &setup.home.berth_dir(), &setup.config_files),
            validators: Validators::default(),
            rule_uses: Mutex::default(),
            asking: tokio::sync::Mutex::default(),
            setup,
        }
    }

    /// False once the server's entry has changed or lost its approval.
    pub fn is_current(&self) -> bool {
        let own = &self.setup.launch;
        let is_own = |launch: &Launch| launch.id() == own.id() && launch.fingerprint() == own.fingerprint();
        self.setup.pool.servers().iter().any(|server| is_own(&server.launch))
    }

    /// The resource that the running server now names as this tool's view.
    pub async fn view_of(&self, tool: &str) -> Result<String, Problem> {
        self.connect().await.map_err(|failure| self.explain(failure))?;
        let catalog = self.setup.pool.catalog();
        let found = catalog.tools().iter().find(|one| one.server == self.server() && one.name == tool);
        Ok(found.and_then(|tool| tool.view.clone()).ok_or(AppError::ViewMissing)?)
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Result<Value, Problem> {
        let arguments = self.approve(name, arguments).await.map_err(|failure| self.explain(failure))?;
        let called = self.setup.pool.call_for_view(self.server(), name, arguments);
        self.release(called.await.map(|result| result.to_json()))
    }

    pub async fn read_resource(&self, uri: &str) -> Result<Value, Problem> {
        self.release(self.setup.pool.read_resource(self.server(), uri, CallOptions::default()).await)
    }

    pub async fn list_resources(&self) -> Result<Value, Problem> {
        let listed = self.setup.pool.resources_for_view(self.server()).await;
        self.release(listed.map(|resources| json!({ "resources": resources })))
    }

    /// Gives the arguments to run it with. Auto mode is not consulted: it judges by what the user typed,
    /// which says nothing of what they did in a view.
    async fn approve(&self, name: &str, arguments: Value) -> Result<Value, Failure> {
        let mut call = Call::of_view(name, object(arguments)?);
        let (mut accepted, mut asking) = (None, None);
        loop {
            let tool = call.tool.insert(self.tool(name).await?).clone();
            self.validators.check(&tool.schema(), &call.arguments)?;
            let checkpoint = self.checkpoint();
            let subject = checkpoint.subject(&call, &tool, Some(&self.setup.launch));
            let reason = match checkpoint.next(&call, &subject, accepted.as_ref())? {
                Next::Run(_) => return Ok(call.arguments),
                Next::Ask(reason) => reason,
                Next::Undecided => AgentError::NotReadOnly,
            };
            if asking.is_none() {
                // The answer to the question before this one may be a rule that settles it.
                asking = Some(self.asking.lock().await);
                continue;
            }
            checkpoint.ask_about(&mut call, &tool, &subject, &reason).await?;
            accepted = Some((subject.owner, reason));
        }
    }

    /// As the running server lists it.
    async fn tool(&self, name: &str) -> Result<Tool, Failure> {
        self.connect().await?;
        let refused = || AppError::ViewToolRefused { server: self.server().into(), tool: name.into() };
        let tool = self.setup.pool.tool_for_view(self.server(), name).filter(|_| self.is_current());
        Ok(Tool::Server(Arc::new(tool.ok_or_else(|| Failure::new(CallOutcome::Denied, refused()))?)))
    }

    async fn connect(&self) -> Result<(), Failure> {
        let (pool, server) = (&self.setup.pool, self.server());
        pool.ready(server).await.map_err(|error| call_failure(pool, server, error.into()))
    }

    /// A result goes whole or not at all, since a masked file could be written back. The server's own
    /// secrets are no news to its view.
    fn release(&self, outcome: Result<Value, CallError>) -> Result<Value, Problem> {
        let result =
            outcome.map_err(|error| self.explain(call_failure(&self.setup.pool, self.server(), error)))?;
        let held = (self.setup.secrets)().without(self.setup.launch.secrets()).find(&result.to_string());
        if held.is_empty() {
            Ok(result)
        } else {
            Err(AppError::ViewResultWithheld { names: held.join(", ") }.into())
        }
    }

    fn explain(&self, failure: Failure) -> Problem {
        (*failure.problem).masked(&(self.setup.secrets)())
    }

    fn server(&self) -> &str {
        self.setup.launch.id()
    }

    fn checkpoint(&self) -> Checkpoint<'_> {
        let ViewSetup { store, conversation, home, folder, secrets, front, .. } = &self.setup;
        Checkpoint {
            store,
            conversation,
            home,
            folder: folder.as_deref(),
            guard: &self.guard,
            attendance: &Attendance::Attended,
            front: &**front,
            rule_uses: &self.rule_uses,
            secrets: secrets(),
        }
    }
}
