use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use berth_config::NamePattern;
use berth_protocol::{Condition, Effect, Problem, Rule};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

/// A project with `docs/` and `private/`, beside Berth's home.
struct World {
    _folder: TempDir,
    project: PathBuf,
    guard: Guard,
}

impl World {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = berth_toolbox::resolve_path(folder.path(), ".");
        let (project, home) = (root.join("project"), root.join("home"));
        for name in ["project/docs/deep", "project/docs-old", "project/private/inner", "home/berth"] {
            fs::create_dir_all(root.join(name)).unwrap();
        }
        #[cfg(unix)]
        for (link, target) in [
            ("docs/out", "../private/inner"),
            ("docs/in", "deep"),
            ("docs/dangling", "../private/new"),
            ("docs/notes.txt", "../.env"),
            ("shortcut", "docs/deep"),
        ] {
            std::os::unix::fs::symlink(target, project.join(link)).unwrap();
        }
        let guard = Guard::new(&home, &home.join("berth"), &[project.join("servers.json")]);
        Self { _folder: folder, project, guard }
    }

    fn under(&self, folder: &str) -> Condition {
        Condition::PathsUnder { folder: self.project.join(folder).display().to_string() }
    }

    fn call(&self, arguments: Value) -> Subject {
        Subject {
            owner: Owner::Server { id: "files".into(), fingerprint: "sha256:1".into() },
            tool: "write".into(),
            exposed_name: "files_write".into(),
            read_only: false,
            pin: ToolPin::Holds,
            operands: Operands::of(&arguments, &Bases { folders: vec![self.project.clone()], neutral: None }),
            foreign_secrets: Vec::new(),
        }
    }

    /// Rule 1 has been used twice in the turn.
    fn decide(&self, call: &Subject, rules: &[Rule], attendance: &Attendance) -> String {
        match (Gate { guard: &self.guard, attendance, rules, uses: &HashMap::from([(1, 2)]) }).decide(call) {
            Verdict::Allow(by) => format!("allow {}", json!(by)["type"].as_str().unwrap()),
            Verdict::Refuse(reason) => format!("refuse {}", Problem::from(reason).code),
            Verdict::Insist(reason) => format!("insist {}", Problem::from(reason).code),
            Verdict::Undecided => "undecided".into(),
        }
    }

    fn under_rule(&self, effect: Effect, condition: Condition, arguments: Value) -> String {
        let rule = Rule { condition: Some(condition), ..rule(effect) };
        self.decide(&self.call(arguments), &[rule], &Attendance::Attended)
    }

    fn allows(&self, condition: Condition, arguments: Value) -> bool {
        self.under_rule(Effect::Allow, condition, arguments) == "allow rule"
    }

    fn denies(&self, condition: Condition, arguments: Value) -> bool {
        self.under_rule(Effect::Deny, condition, arguments) == "refuse rule_denies"
    }
}

fn rule(effect: Effect) -> Rule {
    Rule {
        id: 1,
        effect,
        server: Some("files".into()),
        tool: Some("write".into()),
        fingerprint: Some("sha256:1".into()),
        project: None,
        conversation: None,
        condition: None,
        max_per_turn: None,
    }
}

fn host(host: &str) -> Condition {
    Condition::UrlsOn { host: host.into() }
}

fn prefix(prefix: &str) -> Condition {
    Condition::CommandPrefix { prefix: prefix.into() }
}

fn file_url(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

#[test]
fn the_steps_of_the_gate_come_in_order() {
    use Effect::{Allow, Ask, Deny};
    let world = World::new();
    let write = world.call(json!({ "path": "a.txt" }));
    let read = Subject { read_only: true, ..world.call(json!({ "path": "a.txt" })) };
    let leak = Subject { read_only: true, foreign_secrets: vec!["KEY".into()], ..world.call(json!({})) };
    let hook = world.call(json!({ "path": ".git/hooks/pre-commit" }));
    let builtin = Subject { owner: Owner::Builtin, ..world.call(json!({})) };
    let [changed, new, reworded] = [ToolPin::Changed, ToolPin::New, ToolPin::Reworded]
        .map(|pin| Subject { pin, ..world.call(json!({})) });
    let namesake = |effect| Rule { fingerprint: Some("sha256:2".into()), ..rule(effect) };
    let limited = |calls| Rule { max_per_turn: Some(calls), ..rule(Allow) };
    let flags = |allow: &[&str], deny: &[&str]| {
        let patterns = |texts: &[&str]| texts.iter().map(|text| NamePattern::new(text)).collect();
        Attendance::Headless { allow: patterns(allow), deny: patterns(deny) }
    };
    let window = || Attendance::Attended;

    let table = [
        (&write, vec![], window(), "undecided"),
        (&read, vec![], window(), "allow read_only"),
        (&write, vec![rule(Allow)], window(), "allow rule"),
        (&write, vec![Rule { tool: None, ..rule(Allow) }], window(), "allow rule"),
        (&write, vec![Rule { tool: Some("other".into()), ..rule(Allow) }], window(), "undecided"),
        (&changed, vec![rule(Allow)], window(), "insist tool_changed"),
        (&changed, vec![rule(Deny)], window(), "refuse rule_denies"),
        (&changed, vec![rule(Allow)], flags(&[], &[]), "refuse tool_changed"),
        (&changed, vec![rule(Allow)], flags(&["*"], &[]), "allow flag"),
        (&new, vec![Rule { tool: None, ..rule(Allow) }], window(), "undecided"),
        (&new, vec![rule(Allow)], window(), "allow rule"),
        (&reworded, vec![rule(Allow)], window(), "allow rule"),
        (&builtin, vec![rule(Allow)], window(), "undecided"),
        (&write, vec![Rule { server: None, ..rule(Allow) }], window(), "undecided"),
        (&read, vec![rule(Allow), rule(Ask), rule(Deny)], window(), "refuse rule_denies"),
        (&read, vec![rule(Allow), rule(Ask)], window(), "insist rule_asks"),
        (&leak, vec![rule(Allow)], window(), "insist arguments_hold_secret"),
        (&leak, vec![rule(Deny)], window(), "refuse rule_denies"),
        (&hook, vec![rule(Allow)], window(), "insist touches_protected_file"),
        (&write, vec![namesake(Allow)], window(), "undecided"),
        (&write, vec![Rule { fingerprint: None, ..rule(Allow) }], window(), "undecided"),
        (&write, vec![namesake(Deny)], window(), "refuse rule_denies"),
        (&read, vec![namesake(Ask)], window(), "insist rule_asks"),
        (&write, vec![limited(3)], window(), "allow rule"),
        (&write, vec![limited(2)], window(), "insist rule_used_up"),
        (&write, vec![], flags(&[], &[]), "refuse flag_needed"),
        (&read, vec![], flags(&[], &[]), "allow read_only"),
        (&write, vec![rule(Allow)], flags(&[], &[]), "allow rule"),
        (&write, vec![], flags(&["files_*"], &[]), "allow flag"),
        (&write, vec![], flags(&["write"], &[]), "refuse flag_needed"),
        (&read, vec![rule(Allow)], flags(&["*"], &["files_write"]), "refuse flag_denies"),
        (&write, vec![rule(Deny)], flags(&["*"], &[]), "refuse rule_denies"),
        (&write, vec![rule(Ask)], flags(&["*"], &[]), "refuse person_needed"),
        (&leak, vec![], flags(&["*"], &[]), "refuse person_needed"),
        (&hook, vec![], flags(&["*"], &[]), "refuse person_needed"),
    ];
    for (row, (call, rules, attendance, expected)) in table.into_iter().enumerate() {
        assert_eq!(world.decide(call, &rules, &attendance), expected, "row {row}");
    }
}

#[test]
fn the_guard_goes_by_the_paths_in_the_arguments() {
    let world = World::new();
    let (secret, protected, fine) =
        ("insist touches_secret_file", "insist touches_protected_file", "allow rule");
    let mut table = vec![
        (json!({ "path": ".env" }), secret, secret),
        (json!({ "paths": ["a.txt", "docs/../.ENV.local"] }), secret, secret),
        (json!({ "anything": { "deep": ["~/.ssh/config"] } }), secret, secret),
        (json!({ "uri": file_url(&world.project).replace("project", "project/%2Eenv") }), secret, secret),
        (json!({ "path": " \".env\" " }), secret, secret),
        (json!({ "command": "git status && cat '.env'" }), secret, secret),
        (json!({ "command": "curl --data=@.env x" }), secret, secret),
        (json!({ "path": "../home/berth/berth.db" }), secret, protected),
        (json!({ "path": "../home/config.toml" }), fine, protected),
        (json!({ "destination": ".GIT/config" }), fine, protected),
        (json!({ "path": ".git./config" }), fine, protected),
        (json!({ "filePath": "sub/.mcp.json" }), fine, protected),
        (json!({ "path": ".vscode/mcp.json" }), fine, protected),
        (json!({ "path": "servers.json" }), fine, protected),
        (json!({ "files": { ".mcp.json": "{}" } }), fine, protected),
        (json!({ "path": ".gitignore", "content": ".env" }), fine, fine),
        (json!({ "path": ".env.example" }), fine, fine),
        (json!({ "path": ".vscode/settings.json" }), fine, fine),
        (json!({ "pattern": ".env", "path": "docs" }), fine, fine),
        (json!({ "command": "git commit -m 'read process.env'" }), fine, fine),
    ];
    if cfg!(unix) {
        table.push((json!({ "path": "docs/notes.txt" }), secret, secret));
    }
    for (arguments, reading, writing) in table {
        for (read_only, expected) in [(true, reading), (false, writing)] {
            let call = Subject { read_only, ..world.call(arguments.clone()) };
            assert_eq!(
                world.decide(&call, &[rule(Effect::Allow)], &Attendance::Attended),
                expected,
                "{arguments}"
            );
        }
    }
}

#[test]
fn a_folder_rule_allows_only_a_call_whose_every_path_is_in_it() {
    let world = World::new();
    for (arguments, allowed) in [
        (json!({ "path": "docs/new/a.md", "content": "see /etc/passwd" }), true),
        (json!({ "paths": ["docs/a", "docs/deep/../b"] }), true),
        (json!({ "uri": file_url(&world.project.join("docs/a b.md")) }), true),
        (json!({}), false),
        (json!({ "content": "docs/a" }), false),
        (json!({ "to": "docs/someone" }), false),
        (json!({ "path": "docs-old/a" }), false),
        (json!({ "path": "docs/a", "destination": "b" }), false),
        (json!({ "path": "docs/a", "extra": "private/b" }), false),
        (json!({ "path": "docs/a", "extra": "private" }), false),
        (json!({ "path": "docs/a", "target": "https://example.test/up" }), false),
        (json!({ "path": "docs/..\\private\\a" }), false),
        (json!({ "path": "docs/${HOME}" }), false),
        (json!({ "uri": format!("{}/%2e%2e/private/a", file_url(&world.project.join("docs"))) }), false),
        (json!({ "cwd": "docs", "command": "make" }), false),
    ] {
        assert_eq!(world.allows(world.under("docs"), arguments.clone()), allowed, "{arguments}");
    }
}

#[test]
fn a_restricted_folder_catches_any_path_in_it_or_above_it() {
    let world = World::new();
    for (arguments, expected) in [
        (json!({ "paths": ["docs/a", "private/a"] }), "refuse rule_denies"),
        (json!({ "path": "PRIVATE/a" }), "refuse rule_denies"),
        (json!({ "url": file_url(&world.project.join("private/a")) }), "refuse rule_denies"),
        (json!({ "command": "cat private/a" }), "refuse rule_denies"),
        (json!({ "path": "." }), "insist rule_folder_reached"),
        (json!({ "path": "docs/a" }), "undecided"),
        (json!({}), "undecided"),
    ] {
        assert_eq!(
            world.under_rule(Effect::Deny, world.under("private"), arguments.clone()),
            expected,
            "{arguments}"
        );
    }
}

#[test]
fn hosts_are_compared_after_parsing() {
    let world = World::new();
    for (rule, arguments, allowed, denied) in [
        ("shop.test", json!({ "url": "HTTPS://Shop.TEST.:8443/a?b=@c" }), true, true),
        ("shop.test", json!({ "url": "https://api.shop.test/" }), false, true),
        ("shop.test", json!({ "url": "shop.test/a" }), false, true),
        ("shop.test", json!({ "urls": ["https://shop.test", "https://other.test"] }), false, true),
        ("shop.test", json!({ "url": "https://shop.test", "link": "file:///tmp/a" }), false, true),
        ("shop.test", json!({ "url": "javascript://shop.test/%0aalert(1)" }), false, true),
        ("shop.test", json!({ "command": "curl https://shop.test/a" }), false, true),
        ("shop.test", json!({ "url": "https://shоp.test/" }), false, false),
        ("shop.test", json!({}), false, false),
        ("localhost:3000", json!({ "url": "http://localhost:3000/" }), true, true),
        ("localhost:3000", json!({ "url": "http://localhost:3001/" }), false, false),
        ("127.0.0.1", json!({ "url": "http://0x7f.1/" }), true, true),
    ] {
        let found =
            (world.allows(host(rule), arguments.clone()), world.denies(host(rule), arguments.clone()));
        assert_eq!(found, (allowed, denied), "{arguments}");
    }
}

#[test]
fn a_prefix_is_whole_words() {
    let world = World::new();
    for (arguments, allowed, denied) in [
        (json!({ "command": "git  status -s 'a b'" }), true, true),
        (json!({ "command": ["git", "status"] }), true, true),
        (json!({ "command": "git", "args": ["status"] }), true, true),
        (json!({ "commands": ["git status", "ls"] }), false, true),
        (json!({ "command": "sudo /usr/bin/g\"i\"t status" }), false, true),
        (json!({ "command": "git statusx" }), false, false),
        (json!({ "command": "git" }), false, false),
        (json!({}), false, false),
    ] {
        let condition = || prefix("git status");
        let found =
            (world.allows(condition(), arguments.clone()), world.denies(condition(), arguments.clone()));
        assert_eq!(found, (allowed, denied), "{arguments}");
    }
}

#[test]
fn a_card_suggests_conditions_narrowest_first() {
    let world = World::new();
    let suggested = |arguments| suggestions(&world.call(arguments).operands, Some(&world.project));
    let project = Condition::PathsUnder { folder: world.project.display().to_string() };
    assert_eq!(suggested(json!({ "paths": ["docs/deep/a", "docs/b"] })), [world.under("docs"), project]);
    assert_eq!(
        suggested(json!({ "url": "http://localhost:3000/a" })),
        [host("localhost:3000"), host("localhost")]
    );
    assert_eq!(
        suggested(json!({ "command": "git log -1" })),
        [prefix("git log -1"), prefix("git log"), prefix("git")]
    );
    assert_eq!(suggested(json!({ "command": "git log | head" })), []);
}

#[test]
fn a_rule_is_tidied_or_refused_before_it_is_saved() {
    let world = World::new();
    let checked = |condition, project: Option<&Path>| {
        let project = project.map(|project| project.display().to_string());
        checked_rule(Rule { condition: Some(condition), project, ..rule(Effect::Deny) }).ok()?.condition
    };
    let folder = |text: &str| Condition::PathsUnder { folder: text.into() };
    assert_eq!(checked(folder(" docs/deep/.. "), Some(&world.project)), Some(world.under("docs")));
    assert_eq!(checked(host("https://Shop.test:8443/a"), None), Some(host("shop.test:8443")));
    for broken in [folder("docs"), folder(""), host("*.shop.test"), host(""), prefix(" "), prefix("ls | wc")]
    {
        assert_eq!(checked(broken.clone(), None), None, "{broken:?}");
    }
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    /// The system is the judge: the file is really written, and then we look where it went.
    #[cfg(unix)]
    #[test]
    fn folder_rules_hold_against_dots_and_links(
        start in select(&["docs", "shortcut", "docs/out", "docs/in"][..]),
        steps in prop::collection::vec(select(&["..", "..", ".", "docs", "deep", "out", "in", "private"][..]), 0..3),
        name in select(&["file", "dangling"][..]),
    ) {
        let world = World::new();
        let path = [&[start][..], &steps, &[name]].concat().join("/");
        let allowed = world.allows(world.under("docs"), json!({ "path": path }));
        let denied = world.denies(world.under("private"), json!({ "path": path }));
        if fs::write(world.project.join(&path), "").is_ok() {
            let landed = fs::canonicalize(world.project.join(&path)).unwrap();
            let is_in = |folder| landed.starts_with(world.project.join(folder));
            prop_assert!(!allowed || is_in("docs"), "{path} was allowed, and went to {landed:?}");
            prop_assert!(denied || !is_in("private"), "{path} was not denied");
            prop_assert!(allowed || path.contains("..") || !is_in("docs"), "{path} was not allowed");
        }
    }

    #[test]
    fn a_host_rule_allows_no_look_alike(other in "[a-z]{1,8}", shape in select(&[
        "https://shop.test.{}.test/", "https://{}shop.test/", "https://shop.test{}/", "https://shop-test.{}/",
        "https://shop.test@{}.test/", "https://shop.test:443@{}.test/", "https://shop.test\\@{}.test/",
        "https://shop.test%2F@{}.test/", "https://{}.example#@shop.test/", "https://{}.example/shop.test",
        "https://{}.example?https://shop.test", "https://shop.test\t.{}.test/", "https://shop.test https://{}.test",
        "//{}.example/https://shop.test",
    ][..])) {
        let world = World::new();
        let (url, honest) = (shape.replace("{}", &other), format!("https://shop.test/{other}"));
        prop_assert!(!world.allows(host("shop.test"), json!({ "url": url })), "{url}");
        prop_assert!(world.allows(host("shop.test"), json!({ "url": honest })), "{honest}");
        let disguised = format!("https://{other}.test@shop.test/");
        prop_assert!(world.denies(host("shop.test"), json!({ "url": disguised })), "{disguised}");
    }

    #[test]
    fn a_chain_matches_no_prefix_and_hides_no_denied_command(word in "[a-z-]{0,6}", gap in " ?", shape in select(&[
        ";{}", "&&{}", "||{}", "|{}", "&{}", "\n{}", "\r\n{}", " $({})", " `{}`", " \"$({})\"", " <({})", " >({})",
        " #\n{}", " ({})",
    ][..])) {
        let world = World::new();
        let plain = format!("git status {word}");
        let chained = format!("{plain}{gap}{}", shape.replace("{}", &format!("{gap}touch made")));
        prop_assert!(world.allows(prefix("git status"), json!({ "command": plain })), "{plain}");
        prop_assert!(!world.allows(prefix("git status"), json!({ "command": chained })), "{chained}");
        prop_assert!(world.denies(prefix("touch"), json!({ "command": chained })), "{chained}");
    }
}
