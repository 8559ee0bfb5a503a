//! Answers that dcode itself gave.

use super::*;
use crate::fingerprint::canonical;

fn vectors() -> Value {
    serde_json::from_str(include_str!("../../../../../tests/data/dcode-vectors.json")).unwrap()
}

fn cases(list: &Value) -> &[Value] {
    let cases = list.as_array().unwrap();
    assert!(!cases.is_empty());
    cases
}

#[test]
fn fingerprints() {
    let world = World::new();
    for case in cases(&vectors()["fingerprints"]) {
        let entry = case["input_json"].as_str().unwrap();
        assert_eq!(canonical(&serde_json::from_str(entry).unwrap()), case["canonical"]);
        world.write("shop/.mcp.json", format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#));
        assert_eq!(world.server("s").info.fingerprint, case["fingerprint"], "{entry}");
    }
    assert_eq!(
        canonical(&json!([1e16, 1e15, 1e-4, 1.5e-7, 1e100])),
        "[1e+16,1000000000000000.0,0.0001,1.5e-07,1e+100]"
    );
}

#[test]
fn tool_filters() {
    let world = World::new();
    for case in cases(&vectors()["tool_filter"]) {
        let (server, tool) = (case["server"].as_str().unwrap(), case["tool"].as_str().unwrap());
        for (field, shown) in
            [("allowedTools", case["match"] == true), ("disabledTools", case["match"] == false)]
        {
            world.user_servers(json!({ server: { "command": "x", field: [case["pattern"]] } }));
            let launch = world.launch(server);
            assert_eq!(launch.filter().hides(tool).is_none(), shown, "{field} {case}");
            assert_eq!(launch.filter().unmatched([tool]).is_empty(), case["match"] == true, "{field} {case}");
        }
    }
}

#[test]
fn expansion() {
    let (mut world, vectors) = (World::new(), &vectors()["env_expansion"]);
    for (name, value) in vectors["env"].as_object().unwrap() {
        world.environment.set(name, value.as_str().unwrap());
    }
    for case in cases(&vectors["cases"]) {
        world.user_servers(json!({ "s": { "command": "x", "args": [case["input"]] } }));
        match case["output"].as_str() {
            Some(output) => assert_eq!(world.stdio("s").args, [output], "{case}"),
            None => assert_eq!(world.problem("s").params["variable"], "NOPE"),
        }
    }
}

#[test]
fn config_toml_with_worktrees() {
    use ServerStatus::{Denied, Disabled, Ok, Untrusted};
    let (mut world, vectors) = (World::new(), &vectors()["config_toml"]);
    let top = world.top.to_str().unwrap().replace('\\', "/");
    world.write(".deepagents/config.toml", vectors["text"].as_str().unwrap().replace("/home/me", &top));
    world.environment.set("P", "mcp");
    world.write("main/.git/worktrees/wt/commondir", "../..\n");
    world.write("main/.git/worktrees/wt/gitdir", format!("{top}/wt/.git\n"));
    let mut servers = vectors["servers"].clone();
    servers["evil"] = json!({ "command": "x" });
    servers["noisy"] = json!({ "command": "x" });

    for (folder, expected) in [
        ("wt", [Ok, Ok, Ok, Denied, Disabled]),
        ("main", [Ok, Untrusted, Untrusted, Denied, Disabled]),
        // It claims to be that worktree, but the repository does not point back at it.
        ("copy", [Untrusted, Untrusted, Untrusted, Denied, Disabled]),
    ] {
        if folder != "main" {
            world.write(format!("{folder}/.git"), format!("gitdir: {top}/main/.git/worktrees/wt\n"));
        }
        world.write(format!("{folder}/.mcp.json"), json!({ "mcpServers": servers }).to_string());
        world.open(folder);
        assert_eq!(
            ["docs", "local", "var", "evil", "noisy"].map(|name| world.status(name)),
            expected,
            "{folder}"
        );
    }
    assert_eq!(ConfigToml::load(&world.home).unwrap().models.default.as_deref(), Some("openai:mock"));
}
