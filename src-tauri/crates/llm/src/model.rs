//! One model, ready to be asked.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use berth_config::Secrets;
use berth_protocol::{ModelError, ReasoningEffort, Settings};
use parking_lot::Mutex;
use serde_json::json;

use crate::endpoint::Endpoint;
use crate::facts::{Facts, is_off_peak};
use crate::failure::Failure;
use crate::history::{self, Entry};
use crate::quirks::Quirks;
use crate::recovery::{self, Recovery};
use crate::tools::Offer;
use crate::wire::{OWN_ID_PREFIX, Outgoing, Tuning, Wire};
use crate::{Answer, Message, Prompt, Streamed, ToolSpec, stream};

/// The lowest limit among the providers.
const MAX_TOOLS: usize = 128;
/// What Ollama is asked for unless the user says otherwise. It sets memory aside for all of it.
const OLLAMA_CONTEXT_TOKENS: u64 = 32_768;

#[derive(Clone)]
pub struct Model {
    inner: Arc<Inner>,
    patience: Patience,
}

/// How long a failing provider is borne with.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// With nothing at all received.
    pub silence: Duration,
    pub retries: u32,
}

struct Inner {
    name: String,
    model: String,
    endpoint: Endpoint,
    client: reqwest::Client,
    quirks: Quirks,
    facts: Facts,
    tuning: Tuning,
    local: bool,
    tuning_refused: AtomicBool,
    offer: Mutex<Option<Arc<Offer>>>,
}

pub(crate) struct Choice<'a> {
    pub endpoint: Endpoint,
    pub model: &'a str,
    pub local: bool,
    /// From the provider's own list, if it has been fetched.
    pub listed_context: Option<u64>,
}

/// The user's figure wins over the provider's, and that over ours.
pub(crate) fn context_tokens(
    facts: &Facts,
    wire: Wire,
    listed: Option<u64>,
    settings: &Settings,
) -> Option<u64> {
    (settings.context_tokens.filter(|tokens| *tokens > 0))
        .or((wire == Wire::Ollama).then_some(OLLAMA_CONTEXT_TOKENS))
        .or(listed)
        .or(facts.context_tokens)
}

impl Model {
    pub(crate) fn new(client: reqwest::Client, choice: Choice, settings: &Settings) -> Self {
        let Choice { endpoint, model, local, listed_context } = choice;
        let name = format!("{}:{model}", endpoint.provider);
        let quirks = Quirks::of(&endpoint.provider, model);
        let mut facts = Facts::of(&name);
        facts.context_tokens = context_tokens(&facts, endpoint.wire, listed_context, settings);
        let tuning = Tuning {
            temperature: settings
                .temperature
                .or(quirks.default_temperature)
                .filter(|_| !quirks.fixed_sampling),
            effort: match settings.reasoning_effort {
                Some(ReasoningEffort::Off) if quirks.always_thinks => Some(ReasoningEffort::Low),
                effort => effort,
            },
        };
        // A local model says nothing while it loads and reads the prompt, which is slow without a GPU.
        let minutes = if local || endpoint.is_loopback() { 15 } else { 5 };
        let patience = Patience { silence: Duration::from_secs(minutes * 60), retries: 3 };
        let (model, tuning_refused, offer) = (model.to_owned(), AtomicBool::new(false), Mutex::default());
        let inner =
            Inner { name, model, endpoint, client, quirks, facts, tuning, local, tuning_refused, offer };
        Self { inner: Arc::new(inner), patience }
    }

    #[must_use]
    pub fn with_patience(self, patience: Patience) -> Self {
        Self { patience, ..self }
    }

    /// `provider:model`.
    pub fn name(&self) -> &str {
        &self.inner.name
    }

    /// `None` if neither the user, the provider nor the bundled list has said.
    pub fn context_tokens(&self) -> Option<u64> {
        self.inner.facts.context_tokens
    }

    pub fn secrets(&self) -> Secrets {
        self.inner.endpoint.secrets()
    }

    /// Asks for one answer, retrying where that can help. Dropping the future cancels the request.
    pub async fn complete(
        &self,
        prompt: Prompt<'_>,
        mut on: impl FnMut(Streamed<'_>) + Send,
    ) -> Result<Answer, ModelError> {
        let inner = &*self.inner;
        let offer = inner.offer(prompt.tools)?;
        let tools = offer.json.as_ref();
        let reader = history::Reader {
            model: &inner.name,
            sees_images: inner.facts.sees_images != Some(false),
            alternates: inner.local,
        };
        let unbound = prompt.messages.iter().any(|message| Recovery::before(message, &inner.name).unbound);
        let mut recovery = Recovery { unbound, ..Recovery::default() };
        let (mut attempt, mut has_hung_up) = (0, false);
        loop {
            let history = history::repair(prompt.messages, &reader, recovery);
            let request = inner.endpoint.wire.request(&Outgoing {
                endpoint: &inner.endpoint,
                model: &inner.model,
                quirks: &inner.quirks,
                system: prompt.system,
                tools,
                history: &history,
                context_tokens: inner.facts.context_tokens,
                tuning: (!inner.tuning_refused.load(Ordering::Relaxed)).then_some(inner.tuning),
                unbound: recovery.unbound,
            });
            let mut has_streamed = false;
            let mut forward = |streamed: Streamed| {
                has_streamed = true;
                on(streamed);
            };
            let failure =
                match stream::run(&inner.client, request, tools, self.patience.silence, &mut forward).await {
                    Ok(answer) => return Ok(inner.finish(answer, &offer, prompt.messages, recovery)),
                    Err(failure) => failure,
                };
            // A kept connection can be closed just as it is reused. llama.cpp does so after a stream.
            if matches!(failure, Failure::HungUp) && !std::mem::replace(&mut has_hung_up, true) {
                continue;
            }
            let cause = failure.explain(&inner.endpoint);
            if !has_streamed && inner.adapts(&failure, &mut recovery, &history) {
                tracing::info!("Asking again with a changed request. {cause}");
                continue;
            }
            attempt += 1;
            let Some(wait) =
                failure.wait(attempt, &inner.endpoint).filter(|_| attempt <= self.patience.retries)
            else {
                return Err(cause);
            };
            on(Streamed::Retrying { attempt, delay_ms: wait.as_millis() as u64, cause: &cause });
            tokio::time::sleep(wait).await;
        }
    }
}

impl Inner {
    fn offer(&self, tools: &[ToolSpec]) -> Result<Arc<Offer>, ModelError> {
        let wire = self.endpoint.wire;
        let limit = match wire {
            Wire::Chat if !self.local => MAX_TOOLS,
            Wire::Gemini => 512,
            _ => usize::MAX,
        };
        if tools.len() > limit {
            let provider = self.endpoint.provider.clone();
            return Err(ModelError::ModelTooManyTools { provider, count: tools.len(), limit });
        }
        let mut kept = self.offer.lock();
        if let Some(offer) = kept.as_ref().filter(|offer| offer.is_of(tools)) {
            return Ok(offer.clone());
        }
        let offer = Arc::new(Offer::new(tools, wire, self.quirks.dialect));
        // A summary or a verdict is asked for without tools, between steps that share one list.
        if !tools.is_empty() {
            *kept = Some(offer.clone());
        }
        Ok(offer)
    }

    /// Whether the request has been changed so that it may now pass. Each change is made at most once.
    fn adapts(&self, failure: &Failure, recovery: &mut Recovery, history: &[Entry]) -> bool {
        let Failure::Refused(refusal) = failure else { return false };
        (refusal.is_about_tuning() && !self.tuning_refused.swap(true, Ordering::Relaxed))
            || recovery.adapt(refusal, history.iter().any(Entry::has_images))
    }

    fn finish(&self, mut answer: Answer, offer: &Offer, earlier: &[Message], recovery: Recovery) -> Answer {
        answer.model.clone_from(&self.name);
        if recovery != Recovery::default() {
            answer.replay[recovery::KEY] = json!(recovery);
        }
        let mut free: HashSet<String> = answer.calls.iter().map(|call| call.id.clone()).collect();
        free.remove("");
        for message in earlier {
            if let Message::ToolResult { call_id, .. } = message {
                free.remove(call_id);
            }
        }
        for call in &mut answer.calls {
            if !free.remove(&call.id) {
                call.id = format!("{OWN_ID_PREFIX}{}", uuid::Uuid::new_v4().simple());
            }
            if let Some(name) = offer.real_name(&call.name) {
                name.clone_into(&mut call.name);
            }
            if call.arguments.trim().is_empty() {
                call.arguments = "{}".into();
            }
        }
        let share =
            if self.quirks.cheaper_off_peak && is_off_peak(berth_platform::now_ms()) { 0.5 } else { 1.0 };
        answer.usage.cost_usd =
            answer.usage.cost_usd.or(self.facts.cost(&answer.usage).map(|cost| cost * share));
        answer
    }
}
