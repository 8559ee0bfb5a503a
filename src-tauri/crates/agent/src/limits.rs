//! What one turn may use.

use std::collections::HashMap;
use std::time::Duration;

use berth_protocol::{AgentError, Limits, Usage};
use tokio::sync::watch;
use tokio::time::Instant;

const MAX_SAME_FAILURES: u32 = 3;

/// The turn's time, which stands still while a question is open.
#[derive(Clone, Default)]
pub(crate) struct Clock {
    open_questions: watch::Sender<u32>,
}

pub(crate) struct Pause<'a>(&'a Clock);

impl Clock {
    pub fn pause(&self) -> Pause<'_> {
        self.open_questions.send_modify(|open| *open += 1);
        Pause(self)
    }

    pub async fn run_down(&self, mut left: Duration) {
        let mut questions = self.open_questions.subscribe();
        loop {
            let (running, since) = (*questions.borrow_and_update() == 0, Instant::now());
            tokio::select! {
                () = tokio::time::sleep(left), if running => return,
                _ = questions.changed() => {}
            }
            if running {
                left = left.saturating_sub(since.elapsed());
            }
        }
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.open_questions.send_modify(|open| *open -= 1);
    }
}

/// Counts calls, and remembers the first limit that they reach.
#[derive(Default)]
pub(crate) struct Tally {
    calls: HashMap<String, u32>,
    /// By tool and arguments: how many times running the call has failed, and in which step it last did.
    failures: HashMap<(String, String), (u32, u32)>,
    reached: Option<AgentError>,
}

impl Tally {
    pub fn admit(&mut self, tool: &str, limits: &Limits) -> Result<(), AgentError> {
        let count = self.calls.entry(tool.to_owned()).or_default();
        *count += 1;
        match limits.calls_per_tool {
            Some(calls) if *count > calls => {
                let limit = AgentError::CallLimit { tool: tool.to_owned(), calls };
                self.reached.get_or_insert_with(|| limit.clone());
                Err(limit)
            }
            _ => Ok(()),
        }
    }

    pub fn failed(&mut self, tool: &str, arguments: String, step: u32) {
        self.failures.retain(|_, (_, last_step)| *last_step + 1 >= step);
        let (count, last_step) = self.failures.entry((tool.to_owned(), arguments)).or_default();
        (*count, *last_step) = (*count + 1, step);
        if *count >= MAX_SAME_FAILURES {
            self.reached.get_or_insert(AgentError::RepeatedFailure { tool: tool.to_owned() });
        }
    }

    /// A change that worked is progress: a test that fails after each of three edits is not stuck.
    pub fn progressed(&mut self) {
        self.failures.clear();
    }

    /// Why there may be no further step.
    pub fn limit(&self, limits: &Limits, steps_taken: u32, usage: &Usage) -> Option<AgentError> {
        let tokens = limits.tokens.filter(|limit| usage.input_tokens + usage.output_tokens >= *limit);
        let cost = limits.cost_usd.filter(|limit| usage.cost_usd.is_some_and(|cost| cost >= *limit));
        self.reached
            .clone()
            .or((steps_taken >= limits.steps).then_some(AgentError::StepLimit { steps: limits.steps }))
            .or(tokens.map(|tokens| AgentError::TokenLimit { tokens }))
            .or(cost.map(|cost_usd| AgentError::CostLimit { cost_usd }))
    }
}

pub(crate) fn add_usage(total: &mut Usage, more: &Usage) {
    total.input_tokens += more.input_tokens;
    total.output_tokens += more.output_tokens;
    total.cache_read_tokens += more.cache_read_tokens;
    total.cache_write_tokens += more.cache_write_tokens;
    if let Some(cost) = more.cost_usd {
        *total.cost_usd.get_or_insert(0.0) += cost;
    }
}
