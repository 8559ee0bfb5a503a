//! What went wrong with one request, what to tell the user, and whether to try again.

use std::time::{Duration, SystemTime};

use berth_protocol::ModelError;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::endpoint::Endpoint;

const MAX_DETAIL_CHARACTERS: usize = 400;
const MAX_WAIT: Duration = Duration::from_secs(120);

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceeds the context window",
    "maximum context length is",
    "prompt is too long",
    "request_too_large",
    "range of input length should be",
    "exceeded model token limit",
    "prompt exceeds max length",
    "exceed_context_size_error",
    "greater than the context length",
    "longer than the context length",
    "exceeds the context length",
];
const QUOTA_SPENT: &[&str] = &[
    "insufficient_quota",
    "enforced_spend_limit_reached",
    "exceeded_current_quota",
    "perday",
    "balance",
    "arrearage",
    "余额",
];

#[derive(Debug)]
pub(crate) enum Failure {
    Refused(Refusal),
    Unreachable(String),
    Unreadable(String),
    /// The connection was closed before any reply.
    HungUp,
    Cut,
    Stalled(Duration),
    Endless {
        megabytes: u64,
    },
}

#[derive(Debug)]
pub(crate) struct Refusal {
    pub status: u16,
    headers: Box<HeaderMap>,
    body: String,
}

impl Failure {
    pub fn refused(status: u16, headers: HeaderMap, body: String) -> Self {
        Self::Refused(Refusal { status, headers: Box::new(headers), body })
    }

    /// An error inside a reply that began well, which has to be given a status.
    pub fn in_stream(error: &Value) -> Self {
        let mut refusal = Refusal { status: 500, headers: Box::default(), body: error.to_string() };
        if let Some(code @ 400..600) = error["code"].as_u64() {
            refusal.status = code as u16;
        } else if refusal.mentions(&["rate_limit"]) {
            refusal.status = 429;
        } else if refusal.mentions(&["invalid_"]) {
            refusal.status = 400;
        }
        Self::Refused(refusal)
    }

    pub fn of_request(error: &reqwest::Error) -> Self {
        if error.is_body() || error.is_decode() {
            return Self::Cut;
        }
        if error.is_request() && !error.is_connect() && !error.is_timeout() {
            return Self::HungUp;
        }
        // The outer messages only repeat the address, which may hold a secret.
        let mut cause: &dyn std::error::Error = error;
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        Self::Unreachable(cause.to_string())
    }

    /// The wait before retry number `attempt`, counted from 1. `None` if trying again is of no use.
    pub fn wait(&self, attempt: u32, endpoint: &Endpoint) -> Option<Duration> {
        let backoff = Duration::from_millis(250 << attempt.min(5));
        match self {
            Self::Refused(refusal) if refusal.may_pass() => {
                Some(refusal.asked_wait().unwrap_or(backoff)).filter(|wait| *wait <= MAX_WAIT)
            }
            Self::Unreachable(_) if attempt == 1 || !endpoint.is_loopback() => Some(backoff),
            Self::Stalled(_) if attempt == 1 => Some(backoff),
            Self::Cut | Self::HungUp => Some(backoff),
            _ => None,
        }
    }

    pub fn explain(&self, endpoint: &Endpoint) -> ModelError {
        let provider = endpoint.provider.clone();
        let secrets = endpoint.secrets();
        // Masked before it is shortened, or half a key could remain.
        let tidy = |text: &str| -> String {
            let words = secrets.mask(text).split_whitespace().collect::<Vec<_>>().join(" ");
            words.chars().take(MAX_DETAIL_CHARACTERS).collect()
        };
        let base_url = endpoint.shown_address();
        let refusal = match self {
            Self::Refused(refusal) => refusal,
            Self::Unreachable(detail) => {
                return ModelError::ModelUnreachable { provider, base_url, detail: tidy(detail) };
            }
            Self::Unreadable(detail) => {
                return ModelError::ModelReplyUnreadable { provider, detail: tidy(detail) };
            }
            Self::Cut | Self::HungUp => return ModelError::ModelStreamCut { provider },
            Self::Stalled(silence) => {
                return ModelError::ModelStalled { provider, seconds: silence.as_secs() };
            }
            Self::Endless { megabytes } => {
                return ModelError::ModelAnswerEndless { provider, megabytes: *megabytes };
            }
        };
        let detail = tidy(&refusal.message());
        match refusal.status {
            _ if refusal.is_overflow() => ModelError::ContextOverflow,
            _ if refusal.is_spent_quota() => ModelError::ModelQuotaSpent { provider, detail },
            401 if endpoint.key.is_none() => ModelError::ModelKeyNeeded { provider, base_url },
            401 => ModelError::ModelKeyRefused { provider, detail },
            400 if refusal.mentions(&["api_key_invalid"]) => ModelError::ModelKeyRefused { provider, detail },
            300..400 | 404 | 405 => ModelError::ModelNotFound { provider, detail },
            402 | 429 => ModelError::ModelRateLimited { provider, detail },
            408 | 500.. => ModelError::ModelUnavailable { provider, detail },
            _ => ModelError::ModelRequestRefused { provider, detail },
        }
    }
}

impl Refusal {
    /// `fragments` are in lower case.
    pub fn mentions(&self, fragments: &[&str]) -> bool {
        let body = self.body.to_lowercase();
        fragments.iter().any(|fragment| body.contains(fragment))
    }

    pub fn is_overflow(&self) -> bool {
        self.status == 413
            || self.mentions(OVERFLOW)
            || (self.mentions(&["input token count"]) && self.mentions(&["exceeds the maximum"]))
            || self.error()["code"] == "1261"
    }

    /// Whether it objects to the temperature or the reasoning options, which the request can do without.
    pub fn is_about_tuning(&self) -> bool {
        let options = [
            "temperature",
            "effort",
            "reasoning.summary",
            "encrypted content is not supported",
            "support thinking",
            "thinking level",
            "thinking is not supported",
            "thinking_config",
            "enable_thinking",
            "budget_tokens",
            "thinking.type",
        ];
        matches!(self.status, 400 | 422) && self.mentions(&options)
    }

    fn is_spent_quota(&self) -> bool {
        match self.status {
            402 => self.asked_wait().is_none(),
            400 | 403 | 429 => self.mentions(QUOTA_SPENT),
            // Inside a stream it has no status of its own. "balance" would also match a load balancer.
            500 => self.mentions(&QUOTA_SPENT[..2]),
            _ => false,
        }
    }

    fn may_pass(&self) -> bool {
        if self.is_overflow() || self.is_spent_quota() {
            return false;
        }
        let advice = self.header("x-should-retry").and_then(|advice| advice.parse().ok());
        advice.unwrap_or(matches!(self.status, 402 | 408 | 409 | 429 | 500..))
    }

    fn asked_wait(&self) -> Option<Duration> {
        let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
        let until = |text: &str| {
            let date = httpdate::parse_http_date(text).ok()?;
            Some(date.duration_since(SystemTime::now()).unwrap_or_default())
        };
        let in_body = || {
            let error = self.error();
            let delay =
                error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
            seconds(delay.strip_suffix('s')?)
        };
        (self.header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
            .or_else(|| self.header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
            .or_else(in_body)
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The error object, out of whichever wrapper it came in.
    fn error(&self) -> Value {
        let body: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let body = body.get(0).unwrap_or(&body);
        body.get("error").unwrap_or(body).clone()
    }

    fn message(&self) -> String {
        let error = self.error();
        match error["message"].as_str().or(error.as_str()) {
            // OpenRouter's own message says only that its upstream failed.
            Some(message) => format!("{message} {}", error["metadata"]["raw"].as_str().unwrap_or_default()),
            None => format!("HTTP {} {}", self.status, self.body),
        }
    }
}
