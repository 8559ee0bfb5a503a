//! A model that says what a test's script tells it to, and refuses what the real providers refuse.
//!
//! ```ignore
//! let model = ScriptedModel::start(|seen| match seen.last_result() {
//!     None => Say::call("files_read", json!({ "path": "a.txt" })),
//!     Some(result) => Say::text(format!("It says {}", result.text)),
//! })
//! .await;
//! ```
//!
//! The request's path chooses the API, and the model's name the vendor's rules.

mod anthropic;
mod chat;
mod gemini;
mod responses;
mod rules;
mod say;
mod seen;
mod server;

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub use say::{Pause, Say};
pub use seen::{Api, Role, Seen, SeenCall, SeenMessage, SeenResult, SeenTool};
use server::Shared;

/// The key that it expects, unless [`Options`] names another.
pub const KEY: &str = "sk-scripted-4f9c1d7e2b8a6053";

#[derive(Clone, Debug)]
pub struct Options {
    /// `None` lets anyone in, as a local server does.
    pub key: Option<String>,
    /// A larger request gets the API's overflow error. Four bytes count as one token.
    pub context_tokens: Option<usize>,
    /// Between words, for a demonstration.
    pub word_delay: Duration,
    /// What its model list holds. Any other name works too.
    pub models: Vec<String>,
    /// 0 picks a free one.
    pub port: u16,
    /// Off in the benchmark, where other hosts send kinds of tool that the rules do not know.
    pub is_strict: bool,
}

impl Default for Options {
    fn default() -> Self {
        let models = vec!["deepseek-flash".into(), "deepseek-v4-pro".into()];
        Self {
            key: Some(KEY.into()),
            context_tokens: None,
            word_delay: Duration::ZERO,
            models,
            port: 0,
            is_strict: true,
        }
    }
}

pub struct ScriptedModel {
    port: u16,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

impl ScriptedModel {
    pub async fn start(script: impl Fn(&Seen) -> Say + Send + Sync + 'static) -> Self {
        Self::start_with(Options::default(), script).await
    }

    /// Gives these answers in order, and then refuses.
    pub async fn saying(answers: impl IntoIterator<Item = Say>) -> Self {
        let answers: Vec<Say> = answers.into_iter().collect();
        Self::start(move |seen| {
            answers.get(seen.number).cloned().unwrap_or_else(|| Say::error(400, "The script has run out."))
        })
        .await
    }

    pub async fn start_with(options: Options, script: impl Fn(&Seen) -> Say + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", options.port)).await.expect("a loopback port");
        let port = listener.local_addr().expect("a bound listener has an address").port();
        let shared = Arc::new(Shared::new(options, Box::new(script)));
        Self { port, server: tokio::spawn(server::serve(listener, shared.clone())), shared }
    }

    /// The same for every API.
    pub fn base_url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    /// The variables that make it Berth's default model, as `deepseek:deepseek-flash`.
    pub fn environment(&self) -> [(&'static str, String); 2] {
        let key = self.shared.options.key.as_deref().unwrap_or(KEY);
        [("DEEPSEEK_API_KEY", key.to_owned()), ("DEEPSEEK_BASE_URL", self.base_url())]
    }

    /// The requests that passed the rules and reached the script.
    pub fn requests(&self) -> Vec<Seen> {
        self.shared.requests.borrow().iter().map(|seen| Seen::clone(seen)).collect()
    }

    /// Why each of the other requests was refused.
    pub fn rejections(&self) -> Vec<String> {
        self.shared.rejections.lock().clone()
    }

    /// Waits for the request with this number, counted from 0.
    pub async fn request(&self, number: usize) -> Seen {
        let mut requests = self.shared.requests.subscribe();
        let arrived =
            tokio::time::timeout(Duration::from_secs(120), requests.wait_for(|all| all.len() > number));
        match arrived.await {
            Ok(Ok(all)) => Seen::clone(&all[number]),
            _ => panic!("request {number} never came; refused: {:?}", self.rejections()),
        }
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.server.abort();
    }
}
