//! The hosts that are compared, and how each is pointed at the same model and the same servers.

use std::path::PathBuf;

use berth_tests::model::KEY;
use berth_tests::sandbox::{Sandbox, built};
use serde_json::{Map, Value, json};
use tokio::process::Command;

/// The arguments of each `fixture-server`, by the server's name.
pub type Servers = Vec<(String, Vec<String>)>;

/// Above the steps of any job.
const MAX_STEPS: &str = "1000";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Berth,
    Codex,
    OpenCode,
    Dcode,
}

impl Host {
    pub const ALL: [Self; 4] = [Self::Berth, Self::Codex, Self::OpenCode, Self::Dcode];

    pub fn program(self) -> PathBuf {
        if self == Self::Berth {
            return built("berth");
        }
        let folder = std::env::var_os("BERTH_BENCH_HOSTS").expect("`cargo xtask bench` names the hosts");
        PathBuf::from(folder).join(format!("{self:?}").to_lowercase())
    }

    /// Writes the host's configuration, and gives the command that runs one turn.
    pub fn prepare(self, user: &mut Sandbox, model: &str, servers: &Servers) -> Command {
        match self {
            Self::Berth => {
                user.use_model(model);
                user.user_servers(entries(servers));
                user.berth(&["-n", "go", "--max-turns", MAX_STEPS, "--allow-tool", "*_write"])
            }
            Self::Codex => self.codex(user, model, servers),
            Self::OpenCode => self.opencode(user, model, servers),
            Self::Dcode => self.dcode(user, model, servers),
        }
    }

    fn codex(self, user: &Sandbox, model: &str, servers: &Servers) -> Command {
        let mut config = format!(
            "model = \"scripted\"\nmodel_provider = \"scripted\"\ncheck_for_update_on_startup = false\n\
             analytics.enabled = false\nfeatures = {{ apps = false, plugins = false, shell_snapshot = false }}\n\
             [model_providers.scripted]\nname = \"scripted\"\nbase_url = \"{model}\"\n\
             env_key = \"SCRIPTED_API_KEY\"\nwire_api = \"responses\"\n"
        );
        for (name, arguments) in servers {
            let (command, arguments) = (json!(built("fixture-server")), json!(arguments));
            config += &format!("[mcp_servers.{name}]\ncommand = {command}\nargs = {arguments}\n");
        }
        user.write(user.user_home().join(".codex/config.toml"), config);
        let mut command = user.command(self.program());
        command.args(["exec", "go"]).env("SCRIPTED_API_KEY", KEY);
        command
    }

    fn opencode(self, user: &Sandbox, model: &str, servers: &Servers) -> Command {
        let local = |(name, arguments): &(String, Vec<String>)| {
            let command = [&[built("fixture-server").display().to_string()], &arguments[..]].concat();
            (name.clone(), json!({ "type": "local", "command": command }))
        };
        let config = json!({
            "model": "scripted/scripted",
            "autoupdate": false,
            "provider": { "scripted": {
                "npm": "@ai-sdk/openai-compatible",
                "options": { "baseURL": model, "apiKey": KEY },
                "models": { "scripted": {} },
            } },
            "mcp": servers.iter().map(local).collect::<Map<_, _>>(),
        });
        let mut command = user.command(self.program());
        command.args(["run", "--pure", "--title", "bench", "go"]);
        command.env("OPENCODE_CONFIG_CONTENT", config.to_string()).env("OPENCODE_DISABLE_MODELS_FETCH", "1");
        command
    }

    fn dcode(self, user: &Sandbox, model: &str, servers: &Servers) -> Command {
        user.user_servers(entries(servers));
        let mut command = user.command(self.program());
        command.args(["-n", "go", "-M", "openai:scripted", "--no-tracing"]);
        command.args(["--model-params", r#"{"use_responses_api":false}"#]);
        command.envs([("OPENAI_BASE_URL", model), ("OPENAI_API_KEY", KEY)]);
        command.envs([("DEEPAGENTS_CODE_OFFLINE", "1"), ("DEEPAGENTS_CODE_NO_UPDATE_CHECK", "1")]);
        command
    }
}

/// As `.mcp.json` has them.
pub fn entries(servers: &Servers) -> Value {
    let entry = |arguments| json!({ "command": built("fixture-server"), "args": arguments });
    servers.iter().map(|(name, arguments)| (name.clone(), entry(arguments))).collect()
}

/// Servers named `s0` and up, with six tools each.
pub fn servers(count: usize, more_arguments: &[&str]) -> Servers {
    let tools = concat!(env!("CARGO_MANIFEST_DIR"), "/bench/tools.json");
    let arguments =
        || ["--tools-file", tools].iter().chain(more_arguments).map(ToString::to_string).collect();
    (0..count).map(|number| (format!("s{number}"), arguments())).collect()
}
