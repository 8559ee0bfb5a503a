//! The provider layer against the scripted model and aimock.

mod aimock;
mod failures;
mod genai_gaps;
mod keys;
mod streams;
mod strictness;
mod turns;

use berth_config::{ConfigToml, Home, Variables, Vault};
use berth_llm::{Answer, Message, Model, ModelError, Models, Part, Prompt, ToolSpec};
use berth_platform::Environment;
use berth_protocol::{Settings, TokenStore};
use berth_tests::model::{KEY, ScriptedModel};
use serde_json::json;
use tempfile::TempDir;

/// One model on each API.
const EACH_API: [&str; 5] = [
    "deepseek:deepseek-flash",
    "openai:gpt-6.2-sol",
    "anthropic:claude-opus-5-5",
    "gemini:gemini-4-argon",
    "ollama:llama4:8b",
];
const OTHER_VENDORS: [&str; 6] = [
    "gateway:gpt-6-sol",
    "kimi:kimi-k3",
    "qwen:qwen4-max",
    "glm:glm-5.4",
    "openrouter:anthropic/claude-opus-5.5",
    "llamacpp:model.gguf",
];

/// A user's home and environment.
struct User {
    _folder: TempDir,
    home: Home,
    environment: Environment,
}

impl User {
    fn new(variables: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let mut environment: Environment = variables.iter().copied().collect();
        for name in ["HOME", "USERPROFILE"] {
            environment.set(name, folder.path().to_str().unwrap());
        }
        let home = Home::locate(&environment).unwrap();
        home.create().unwrap();
        Self { _folder: folder, home, environment }
    }

    /// Every preset has this address, and so has `gateway`, a provider of the user's own.
    fn at(base_url: &str) -> Self {
        let user = Self::new(&[("KEY", KEY)]);
        let presets = user.models().view(None).providers;
        let table = |id: &str| {
            let api = if id == "openai" { "api = 'responses'" } else { "" };
            format!("[models.providers.{id}]\nbase_url = '{base_url}'\napi_key_env = 'KEY'\n{api}\n")
        };
        user.configure(
            &presets
                .iter()
                .map(|preset| preset.id.as_str())
                .chain(["gateway"])
                .map(table)
                .collect::<String>(),
        );
        user
    }

    fn configure(&self, toml: &str) {
        std::fs::write(self.home.config_toml(), toml).unwrap();
    }

    fn models(&self) -> Models {
        let config = ConfigToml::load(&self.home).unwrap().models;
        let (variables, _) = Variables::load(&self.home, &self.environment);
        Models::load(&config, &variables, Vault::new(&self.home, TokenStore::File), &self.environment)
    }
}

fn model(server: &ScriptedModel, name: &str) -> Model {
    model_with(server, name, &Settings::default())
}

fn model_with(server: &ScriptedModel, name: &str, settings: &Settings) -> Model {
    User::at(&server.base_url()).models().resolve(Some(name), settings).unwrap()
}

fn tool(name: &str) -> ToolSpec {
    let schema = json!({ "type": "object", "properties": { "city": { "type": "string" } } });
    ToolSpec { name: name.into(), description: "Looks it up.".into(), schema }
}

/// Asks with one tool, `weather`.
async fn ask(model: &Model, messages: &[Message]) -> Result<Answer, ModelError> {
    model.complete(Prompt { system: "Be brief.", tools: &[tool("weather")], messages }, |_| {}).await
}

async fn greet(model: &Model) -> Result<Answer, ModelError> {
    ask(model, &[Message::user("Hello")]).await
}

/// Adds an answer, as it is after being stored, and a result for each of its calls.
fn record(messages: &mut Vec<Message>, answer: &Answer, result: &[Part]) {
    let stored = serde_json::to_string(&Message::Assistant(answer.clone())).unwrap();
    messages.push(serde_json::from_str(&stored).unwrap());
    messages.extend(answer.calls.iter().map(|call| Message::ToolResult {
        call_id: call.id.clone(),
        parts: result.to_vec(),
        is_error: false,
    }));
}

fn code(error: ModelError) -> String {
    berth_protocol::Problem::from(error).code
}
