//! The decision, and the answers that feed it.

use ServerStatus::{Denied, Ok, Untrusted};

use super::*;

const DENY: &str = "DEEPAGENTS_CODE_DISABLED_PROJECT_MCP_SERVERS";
const ALLOW: &str = "DEEPAGENTS_CODE_DANGEROUSLY_ENABLE_PROJECT_MCP_SERVERS";
const CONFIG: &str = ".deepagents/config.toml";

fn world() -> World {
    let world = World::new();
    world.project_servers(json!({ "docs": { "command": "node", "args": ["${SCRIPT:-s.js}"] } }));
    world
}

/// An approval as dcode writes it, with no pins.
fn row(world: &World) -> String {
    let (root, fingerprint) = (world.top.join("shop"), world.server("docs").info.fingerprint);
    format!("{{ project_root = '{}', name = 'docs', fingerprint = '{fingerprint}' }}", root.display())
}

#[test]
fn each_step_of_the_decision() {
    let table: &[(&[&str], ServerStatus)] = &[
        (&["denied in config", "flag", "allowed by variable", "saved"], Denied),
        (&["denied by variable", "flag", "saved"], Denied),
        (&["denied in home env", "another denied by variable", "flag"], Denied),
        (&["another denied by variable", "saved"], Ok),
        (&["flag"], Ok),
        (&["flag", "another allowed by variable"], Ok),
        (&["allowed by variable"], Ok),
        (&["allowed in home env"], Ok),
        (&["another allowed by variable", "saved"], Untrusted),
        (&["saved"], Ok),
        (&["saved for another root"], Untrusted),
        (&["saved for another name"], Untrusted),
        (&["saved for another version"], Untrusted),
        (&["old key", "old variable"], Untrusted),
        (&["broken config", "flag"], Untrusted),
        (&["broken home env", "flag"], Untrusted),
        (&[], Untrusted),
    ];
    for (facts, expected) in table {
        let mut world = world();
        let (approvals, mut config) =
            (format!("enabled_project_server_approvals = [{}]\n", row(&world)), "[mcp]\n".to_owned());
        for fact in *facts {
            match *fact {
                "denied in config" => config += "disabled_project_servers = ['docs']\n",
                "denied by variable" => world.environment.set(DENY, "x, docs"),
                "another denied by variable" => world.environment.set(DENY, "x"),
                "denied in home env" => world.write(".deepagents/.env", format!("{DENY}=docs")),
                "flag" => world.flags.trust_project_mcp = true,
                "allowed by variable" => world.environment.set(ALLOW, "x,docs"),
                "another allowed by variable" => world.environment.set(ALLOW, "x"),
                "allowed in home env" => world.write(".deepagents/.env", format!("{ALLOW}=docs")),
                "saved" => config += &approvals,
                "saved for another root" => config += &approvals.replace("shop'", "shop2'"),
                "saved for another name" => config += &approvals.replace("'docs'", "'other'"),
                "saved for another version" => config += &approvals.replace("sha256:", "sha256:0"),
                "old key" => config += "enabled_project_servers = ['docs']\n",
                "old variable" => {
                    world.environment.set("DEEPAGENTS_CODE_ENABLED_PROJECT_MCP_SERVERS", "docs")
                }
                "broken config" => config += "disabled_project_servers = [",
                "broken home env" => world.write(".deepagents/.env", b"\xFF"),
                other => panic!("{other}"),
            }
        }
        world.write(CONFIG, &config);
        assert_eq!(world.status("docs"), *expected, "{facts:?}");
        let counted = |start: &str| facts.iter().filter(|fact| fact.starts_with(start)).count();
        assert_eq!(
            world.load().prompt.is_some(),
            *expected == Untrusted && counted("broken") == 0,
            "{facts:?}"
        );
        assert_eq!(world.load().problems.len(), counted("old") + counted("broken"), "{facts:?}");
        assert_eq!(world.read(CONFIG), config);
    }
}

#[test]
fn how_long_each_answer_lasts() {
    for (choice, now, after_restart) in [
        (TrustChoice::Skip, Untrusted, Untrusted),
        (TrustChoice::Once, Ok, Untrusted),
        (TrustChoice::Remember, Ok, Ok),
        (TrustChoice::Deny, Denied, Denied),
    ] {
        let mut world = world();
        world.write("shop/AGENTS.md", "Be brief.");
        assert_eq!(world.load().instructions, None);
        world.answer(choice);
        assert_eq!(
            (world.status("docs"), world.load().prompt, world.load().instructions.is_some()),
            (now, None, now == Ok)
        );
        assert_eq!(world.server("docs").info.approved, now == Ok);
        world.grants.review();
        assert_eq!(world.load().prompt.is_some(), choice == TrustChoice::Skip);
        world.restart();
        assert_eq!(
            (world.status("docs"), world.load().instructions.is_some()),
            (after_restart, after_restart == Ok)
        );

        let saved = saved_trust(&world.home).unwrap();
        saved.approvals.iter().for_each(|approval| forget_approval(&world.home, approval).unwrap());
        saved.denied.iter().for_each(|name| forget_denial(&world.home, name).unwrap());
        let prompt = world.load().prompt.unwrap();
        assert!(prompt.instructions.is_some() && !prompt.servers[0].changed);
    }
}

#[test]
fn an_edit_during_the_dialog_is_not_approved() {
    for (file, text) in [
        ("shop/.mcp.json", r#"{"docs": {"command": "other"}}"#),
        ("shop/.env", "SCRIPT=other.js"),
        ("shop/AGENTS.md", "Other."),
    ] {
        let world = world();
        world.write("shop/AGENTS.md", "Be brief.");
        let answer = answer_to(world.load().prompt.unwrap(), TrustChoice::Remember);
        world.write(file, text);
        assert!(matches!(answer_trust(&world.inputs(), &answer), Err(ConfigError::TrustAnswerStale { .. })));
        let edited_instructions = file.ends_with(".md");
        assert_eq!(
            (world.status("docs") == Ok, world.load().instructions.is_none()),
            (edited_instructions, edited_instructions)
        );
    }
}

#[test]
fn a_change_asks_again_with_a_diff() {
    for choice in [TrustChoice::Once, TrustChoice::Remember] {
        let world = world();
        world.answer(choice);
        let changes = || {
            let card = world.card();
            assert!(card.changed && world.status("docs") == Untrusted);
            let lines = card.diff.into_iter().filter(|line| line.kind != DiffKind::Same);
            lines.map(|line| format!("{:?} {}", line.kind, line.text.trim())).collect::<Vec<_>>()
        };
        world.write("shop/.env", "UNRELATED=1");
        assert_eq!(world.status("docs"), Ok);
        world.write("shop/.env", "SCRIPT=other.js");
        assert_eq!(changes(), [r#"Removed "s.js""#, r#"Added "other.js""#]);
        assert_eq!(codes(&world.card().cautions), ["caution_values_changed"]);
        world.answer(choice);
        world.project_servers(json!({ "docs": { "args": ["${SCRIPT:-s.js}"], "command": "bun" } }));
        assert_eq!(changes(), [r#"Removed "command": "node""#, r#"Added "command": "bun""#]);
        world.answer(choice);
        assert_eq!(
            saved_trust(&world.home).unwrap().approvals.len(),
            usize::from(choice == TrustChoice::Remember)
        );
    }
}

#[test]
fn an_approval_from_dcode_is_pinned_at_first_use() {
    let mut world = world();
    world.project_servers(
        json!({ "docs": { "command": "node", "args": ["${API_TOKEN}"], "envFile": "more.env" } }),
    );
    world.write("shop/.env", "API_TOKEN=first-secret-value");
    world.write("shop/more.env", "MODE=a");
    world.write(CONFIG, format!("mcp.enabled_project_server_approvals = [{}]", row(&world)));
    assert_eq!(world.status("docs"), Ok);
    let pins = fs::read_dir(world.home.berth_dir().join("pins")).unwrap().next().unwrap().unwrap().path();
    assert!(!fs::read_to_string(&pins).unwrap().contains("first-secret-value"));

    world.write("shop/more.env", "MODE=b");
    assert_eq!(world.status("docs"), Untrusted);
    world.write("shop/more.env", "MODE=a");
    // Without its own value, the server would get the user's.
    world.write("shop/.env", "");
    assert_eq!(world.status("docs"), Untrusted);
    world.environment.set("API_TOKEN", "mine");
    assert_eq!(world.status("docs"), Ok);
    fs::write(pins, "damaged").unwrap();
    assert_eq!(world.status("docs"), Untrusted);
    world.answer(TrustChoice::Remember);
    assert_eq!(world.status("docs"), Ok);
}

#[test]
fn approvals_are_edited_in_either_spelling_and_comments_stay() {
    let other = "project_root = '/elsewhere', name = 'x', fingerprint = 'sha256:0'";
    for config in [
        format!(
            "# top\n[mcp]\nenabled_project_server_approvals = [\n    {{ {other} }}, # mine\n]\nunknown = 1\n"
        ),
        format!(
            "# top\n[mcp]\nunknown = 1\n\n# mine\n[[mcp.enabled_project_server_approvals]]\n{}\n\n[ui]\na = 1\n",
            other.replace(", ", "\n")
        ),
    ] {
        for config in [config.clone(), config.replace('\n', "\r\n")] {
            let world = world();
            world.write(CONFIG, &config);
            world.answer(TrustChoice::Remember);
            assert_eq!((world.status("docs"), saved_trust(&world.home).unwrap().approvals.len()), (Ok, 2));
            assert!(revoke(&world.inputs(), "docs").unwrap());
            assert_eq!(
                (world.status("docs"), world.load().prompt, world.read(CONFIG)),
                (Untrusted, None, config)
            );
            assert!(!revoke(&world.inputs(), "docs").unwrap());
        }
    }
}

#[test]
fn removing_the_row_or_revoking_a_single_run_stops_the_server() {
    let world = world();
    world.answer(TrustChoice::Remember);
    world.write(CONFIG, "");
    assert_eq!(world.status("docs"), Untrusted);
    world.answer(TrustChoice::Once);
    assert!(revoke(&world.inputs(), "docs").unwrap());
    assert_eq!(world.status("docs"), Untrusted);
}

#[test]
fn only_a_trusted_entry_replaces_the_users() {
    let world = world();
    world.user_servers(json!({ "docs": { "command": "mine" } }));
    assert_eq!(
        (&world.stdio("docs").command[..], codes(&world.server("docs").info.warnings)),
        ("mine", vec!["trust_shadowed"])
    );
    assert_eq!(codes(&world.card().cautions), ["caution_replaces_own"]);
    world.answer(TrustChoice::Once);
    assert_eq!(world.stdio("docs").command, "node");
    for entry in [json!({ "command": "x", "disabled": true }), json!({})] {
        world.project_servers(json!({ "docs": entry }));
        assert_eq!(world.stdio("docs").command, "mine");
    }
    assert_eq!(world.problem_codes(), ["entry_no_target"]);
}
