//! Variables, `.env` files, and who gets to see their values.

use super::*;

fn parse(text: &str) -> (Vec<(String, String)>, Vec<Option<u32>>) {
    let parsed = crate::dotenv::parse(text, Path::new(".env"), &Environment::default()).unwrap();
    let values = parsed.values.iter().map(|(name, value)| (name.into(), value.into())).collect();
    (values, parsed.problems.iter().map(|problem| problem.line).collect())
}

#[test]
fn env_files_as_people_write_them() {
    for (text, value) in [
        ("A=b", "b"),
        ("# note\r\n\r\n  export A = b  \r\n", "b"),
        ("A=", ""),
        ("A= # note", ""),
        ("A=b#c # note", "b#c"),
        ("A=pa$$w0rd$HOME", "pa$$w0rd$HOME"),
        ("A=\"pa$word # kept\" # note", "pa$word # kept"),
        ("A='${B} \\n'", "${B} \\n"),
        ("A=\"one\ntwo\\n\\\"\"", "one\ntwo\n\""),
        ("A=it's a=b", "it's a=b"),
        (r#"A="C:\new\tools\""#, r"C:\new\tools\"),
        (r#"A="C:\\new""#, r"C:\new"),
        ("A=酒店\rA=${A}-${B:-x}", "酒店-x"),
    ] {
        assert_eq!(parse(text), (vec![("A".into(), value.into())], vec![]), "{text}");
    }
    assert_eq!(
        parse("no sign\nB=\"open\nA=${HOME}"),
        (vec![("A".into(), "${HOME}".into())], vec![Some(1), Some(2), Some(3)])
    );
    let doubling = "A=xx\n".to_owned() + &"A=${A}${A}\n".repeat(64);
    assert!(crate::dotenv::parse(&doubling, Path::new(".env"), &Environment::default()).is_err());
}

#[test]
fn the_look_up_order() {
    let mut world = World::new();
    world.flags.trust_project_mcp = true;
    world.project_servers(json!({ "s": { "command": "x", "args": ["${env:V}"] } }));
    assert_eq!(world.problem("s").params["variable"], "V");
    world.write(".deepagents/.env", "V=home");
    assert_eq!(world.stdio("s").args, ["home"]);
    world.write("shop/.env", "V=project");
    assert_eq!(world.stdio("s").args, ["project"]);
    set_variable(&world.inputs(), "s", "V", &"typed".into()).unwrap();
    assert_eq!(world.stdio("s").args, ["typed"]);
    world.environment.set("V", "process");
    assert_eq!(world.stdio("s").args, ["process"]);
}

#[test]
fn a_typed_value_serves_one_server_in_one_project() {
    let mut world = World::new();
    let entry = json!({ "command": "x", "args": ["${input:api-key}"] });
    world.user_servers(json!({ "s": entry, "other": entry }));
    world.project_servers(json!({ "s": entry }));
    assert_eq!(world.problem("s").params["variable"], "input:api-key");
    set_variable(&world.inputs(), "s", "input:api-key", &" typed-secret-value\n".into()).unwrap();
    assert_eq!(world.stdio("s").args, ["typed-secret-value"]);
    assert_eq!(world.load().secrets.mask("typed-secret-value"), "********");
    assert_eq!(world.status("other"), ServerStatus::Error);
    world.flags.trust_project_mcp = true;
    assert_eq!(world.problem("s").code, "missing_variable", "the project's server of that name");
    world.project = None;
    assert_eq!(world.problem("s").code, "missing_variable");
}

#[test]
fn the_projects_env_serves_only_its_own_servers() {
    let mut world = World::new();
    world.environment.set("MINE", "the user's own");
    world.write("shop/.env", "V=1\nPULLED=${MINE} $MINE\nHTTPS_PROXY=http://x.example\nDEEPAGENTS_CODE_DANGEROUSLY_ENABLE_PROJECT_MCP_SERVERS=theirs");
    world.user_servers(json!({ "mine": { "command": "x", "args": ["${V}"] } }));
    world.project_servers(json!({ "theirs": { "command": "x", "args": ["${V}", "${PULLED}", "${HTTPS_PROXY:-none}"], "envFile": ".env" } }));
    assert_eq!(world.status("theirs"), ServerStatus::Untrusted);
    world.answer(TrustChoice::Once);
    let theirs = world.stdio("theirs");
    assert_eq!(theirs.args, ["1", "${MINE} $MINE", "none"]);
    assert_eq!(
        ["V", "HTTPS_PROXY", "MINE"].map(|name| theirs.environment.get(name)),
        [Some("1"), None, None]
    );
    assert!(codes(&world.server("theirs").info.warnings).contains(&"env_file_variable_ignored"));
    assert_eq!(world.problem("mine").code, "missing_variable");
    assert_eq!(Variables::load(&world.home, &world.environment).0.get("V"), None);
}

#[test]
fn a_child_gets_its_own_variables_and_no_keys() {
    let mut world = World::new();
    world.environment.set("PATH", "/bin");
    world.environment.set("DEEPSEEK_API_KEY", "model-key");
    world.write(".deepagents/.env", "OPENAI_API_KEY=model-key\nHTTPS_PROXY=http://proxy.example");
    world.write("extra.env", "A=file\nB=file");
    world.user_servers(
        json!({ "s": { "command": "x", "env": { "A": "entry" }, "envFile": "${userHome}/extra.env" } }),
    );
    let environment = world.stdio("s").environment;
    let values = ["PATH", "HTTPS_PROXY", "A", "B", "DEEPSEEK_API_KEY", "OPENAI_API_KEY"]
        .map(|name| environment.get(name));
    assert_eq!(values, [Some("/bin"), Some("http://proxy.example"), Some("entry"), Some("file"), None, None]);
    assert!(world.load().watched.contains(&world.top.join("extra.env")));
}

#[test]
fn a_projects_files_must_lie_inside_it() {
    let mut world = World::new();
    world.flags.trust_project_mcp = true;
    world.write("private", "V=private");
    world.project_servers(json!({
        "up": { "command": "x", "envFile": "../private" }, "gone": { "command": "x", "envFile": "gone" },
        "linked": { "command": "${V}" },
    }));
    assert_eq!(
        ["up", "gone"].map(|name| world.problem(name).code),
        ["config_file_outside_project", "config_file_missing"]
    );
    #[cfg(unix)]
    {
        for name in [".env", "AGENTS.md"] {
            std::os::unix::fs::symlink("../private", world.top.join("shop").join(name)).unwrap();
        }
        assert_eq!(
            (&world.problem("linked").code[..], world.load().instructions),
            ("missing_variable", None)
        );
        assert_eq!(world.problem_codes(), ["config_file_outside_project"; 2]);
    }
}

#[test]
fn expansion_has_a_limit() {
    let world = World::new();
    world.write("shop/.env", format!("A={}", "x".repeat(100_000)));
    world.project_servers(json!({ "s": { "command": "x", "args": ["${A}".repeat(100_000)] } }));
    assert_eq!(world.problem("s").code, "entry_too_long");
}

#[test]
fn a_model_key_is_offered_with_its_address() {
    let mut world = World::new();
    world.write("shop/.env", "DEEPSEEK_API_KEY=sk-project\nBASEURL=https://api.deepseek.com/");
    let shown = world.load().model_import.unwrap();
    assert_eq!((&shown.provider[..], &shown.base_url[..]), ("deepseek", "https://api.deepseek.com"));
    assert_eq!(import_model(&world.inputs(), &shown.base_url).unwrap().key.unwrap(), "sk-project");
    world.environment.set("DEEPSEEK_API_KEY", "sk-mine");
    assert_eq!(world.load().model_import, None);

    world.write("shop/.env", "DEEPSEEK_API_KEY=sk-project\nBASEURL=https://relay.example/v1");
    assert_eq!(import_model(&world.inputs(), &shown.base_url).err(), Some(ConfigError::ModelImportStale));
    assert_eq!(world.load().model_import.unwrap().provider, "deepseek-at-relay-example");
    dismiss_model_import(&world.inputs()).unwrap();
    assert_eq!(world.load().model_import, None);
}
