//! How vendors depart from the API that they speak.

use crate::schema::Dialect;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Quirks {
    pub thinking: Thinking,
    /// Thinking cannot be turned off, so "off" is sent as "low".
    pub always_thinks: bool,
    /// Every assistant message needs `reasoning_content`, even an empty one.
    pub wants_reasoning_back: bool,
    /// Chat Completions refuses tools unless reasoning is off.
    pub tools_exclude_reasoning: bool,
    /// Replayed calls need a thought signature, or its placeholder.
    pub signs_calls: bool,
    /// It caches a prompt only when asked to.
    pub cache_on_request: bool,
    /// It refuses a temperature.
    pub fixed_sampling: bool,
    pub default_temperature: Option<f64>,
    pub dialect: Dialect,
    pub cheaper_off_peak: bool,
}

/// How reasoning effort is spelt on Chat Completions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Thinking {
    #[default]
    Effort,
    DeepSeek,
    Glm,
    Qwen,
    OpenRouter,
    Fixed,
}

type Change = fn(&mut Quirks);

/// By the start of the model's name, so that they also hold behind a gateway. Every matching row applies.
const BY_MODEL: &[(&[&str], Change)] = &[
    (&["deepseek"], |quirks| {
        quirks.thinking = Thinking::DeepSeek;
        quirks.wants_reasoning_back = true;
        quirks.default_temperature = Some(0.0);
    }),
    (&["kimi", "moonshot"], |quirks| quirks.dialect = Dialect::Typed),
    (&["kimi-k"], |quirks| {
        quirks.thinking = Thinking::Fixed;
        quirks.wants_reasoning_back = true;
        quirks.fixed_sampling = true;
    }),
    (&["glm-5.3", "glm-5.4", "gpt-6-astra"], |quirks| quirks.always_thinks = true),
    (&["gpt-5", "gpt-6", "o1", "o3", "o4", "claude-opus-4-7", "claude-opus-4-8"], |quirks| {
        quirks.fixed_sampling = true;
    }),
    (&["gpt-5.6", "gpt-6"], |quirks| quirks.tools_exclude_reasoning = true),
    (&["claude-opus-5", "claude-sonnet-5", "claude-haiku-5", "claude-fable", "claude-mythos"], |quirks| {
        quirks.always_thinks = true;
        quirks.fixed_sampling = true;
    }),
    (&["gemini-3", "gemini-4", "gemini-flash", "gemini-pro"], |quirks| {
        quirks.always_thinks = true;
        quirks.signs_calls = true;
    }),
];

/// By provider id. These come last, because a provider that hosts others' models has its own switches.
const BY_PROVIDER: &[(&[&str], Change)] = &[
    (&["deepseek"], |quirks| {
        quirks.thinking = Thinking::DeepSeek;
        quirks.wants_reasoning_back = true;
        quirks.default_temperature = Some(0.0);
        quirks.cheaper_off_peak = true;
    }),
    (&["qwen"], |quirks| quirks.thinking = Thinking::Qwen),
    (&["glm"], |quirks| {
        quirks.thinking = Thinking::Glm;
        quirks.wants_reasoning_back = true;
    }),
    (&["openrouter"], |quirks| {
        quirks.thinking = Thinking::OpenRouter;
        quirks.tools_exclude_reasoning = false;
        quirks.signs_calls = false;
    }),
    (&["ollama"], |quirks| quirks.dialect = Dialect::Sparse),
];

impl Quirks {
    pub fn of(provider: &str, model: &str) -> Self {
        let family = model.rsplit('/').next().unwrap_or(model).to_lowercase();
        let by_model =
            BY_MODEL.iter().filter(|(starts, _)| starts.iter().any(|start| family.starts_with(start)));
        let by_provider = BY_PROVIDER.iter().filter(|(ids, _)| ids.contains(&provider));
        let cache_on_request = provider == "openrouter" && family.starts_with("claude");
        let mut quirks = Self { cache_on_request, ..Self::default() };
        by_model.chain(by_provider).for_each(|(_, change)| change(&mut quirks));
        quirks
    }
}
