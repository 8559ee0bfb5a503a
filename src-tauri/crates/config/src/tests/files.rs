//! Where configs are found, and the forms in which people and other clients save them.

use super::*;

#[test]
fn ordinary_files_load_alike() {
    let world = World::new();
    let clean = "{\n  \"mcpServers\": {\n    \"docs\": { \"url\": \"https://x.example/酒店\" }\n  }\n}\n";
    let entry = r#"{"url": "https://x.example/酒店"}"#;
    let utf16 = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let texts = [
        clean.to_owned(),
        format!("\u{FEFF}{clean}"),
        clean.replace('\n', "\r\n"),
        format!("// x\n/* y */{clean}"),
        format!("// x\r{}", clean.replace('\n', "\r")),
        clean.replace("\" }", "\", },"),
        clean.replace("mcpServers", "servers"),
        format!(r#"{{"docs": {entry}}}"#),
        format!(
            r#"{{"$schema": "x", "inputs": [], "servers": null, "mcpServers": {{"docs": {entry}, "old": null}}}}"#
        ),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        world.write(".deepagents/.mcp.json", &bytes);
        let loaded = world.load();
        assert_eq!(
            (loaded.servers.len(), loaded.problems),
            (1, vec![]),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
        assert_eq!(world.remote("docs").url_text, "https://x.example/酒店");
    }
    for empty in ["", " \n", "// nothing", "{}", r#"{"mcpServers": {}}"#] {
        world.write(".deepagents/.mcp.json", empty);
        assert_eq!((world.load().servers, world.load().problems), (vec![], vec![]), "{empty}");
    }
}

#[test]
fn a_bad_file_costs_only_itself_and_says_where() {
    let world = World::new();
    world.user_servers(json!({ "mine": { "command": "x" } }));
    let many: serde_json::Map<_, _> = (0..1001).map(|number| (format!("s{number}"), json!({}))).collect();
    for (bytes, code, line) in [
        (b"{\n \"a\": 1\n \"b\": 2}".to_vec(), "mcp_syntax", Some(2)),
        (b"\n[1]".to_vec(), "mcp_not_an_object", Some(2)),
        (b"{\n\"a\": \"\xBE\xC6\"}".to_vec(), "config_file_encoding", Some(2)),
        (format!("{{\"a\":{}{}}}", "[".repeat(64), "]".repeat(64)).into(), "mcp_too_deep", Some(1)),
        ("[".repeat(100_000).into(), "mcp_too_deep", Some(1)),
        (vec![b' '; 4 * 1024 * 1024 + 1], "config_file_too_large", None),
        (json!({ "servers": many }).to_string().into(), "mcp_too_many_servers", None),
        (b"{\"mcpservers\": {\"a\": {}}}".to_vec(), "mcp_unknown_key", Some(1)),
        (b"{\"servers\": {\n\"a;b\": {}}}".to_vec(), "entry_bad_name", Some(2)),
    ] {
        world.write("shop/.mcp.json", bytes);
        let loaded = world.load();
        let problems: Vec<_> =
            loaded.problems.iter().map(|found| (&found.problem.code[..], found.line)).collect();
        assert_eq!(problems, [(code, line)]);
        assert!(loaded.problems[0].problem.message.contains(".mcp.json"));
        assert_eq!((loaded.launches().len(), loaded.bad_mcp_config), (1, None));
    }
}

#[cfg(unix)]
#[test]
fn pipes_and_devices_are_not_opened() {
    let world = World::new();
    for name in [".mcp.json", ".env", "AGENTS.md"] {
        assert!(
            std::process::Command::new("mkfifo")
                .arg(world.top.join("shop").join(name))
                .status()
                .unwrap()
                .success()
        );
    }
    fs::create_dir(world.top.join("shop/.cursor")).unwrap();
    std::os::unix::fs::symlink("/dev/zero", world.top.join("shop/.cursor/mcp.json")).unwrap();
    assert_eq!(world.problem_codes(), ["config_file_not_regular"; 3]);
}

#[test]
fn a_higher_source_replaces_an_entry_whole() {
    let mut world = World::new();
    world.flags.trust_project_mcp = true;
    world.user_servers(json!({ "s": { "command": "mine", "args": ["left behind"] } }));
    for file in [
        "shop/.vscode/mcp.json",
        "shop/.cursor/mcp.json",
        "shop/.deepagents/.mcp.json",
        "shop/.mcp.json",
        "given.json",
    ] {
        world.write(file, json!({ "s": { "command": file } }).to_string());
        world.flags.mcp_config = (file == "given.json").then(|| world.top.join(file));
        assert_eq!((world.stdio("s").command, world.stdio("s").args), (file.to_owned(), vec![]));
    }
    world.flags = Flags { no_mcp: true, ..Flags::default() };
    assert_eq!((world.load().servers, world.load().prompt), (vec![], None));
}

#[test]
fn a_bad_explicit_file_is_told_apart() {
    let mut world = World::new();
    world.flags.mcp_config = Some(world.top.join("given.json"));
    assert_eq!(world.load().bad_mcp_config.unwrap().problem.code, "config_file_missing");
    world.write("given.json", "{");
    assert_eq!(world.load().bad_mcp_config.unwrap().problem.code, "mcp_syntax");
    world.write("given.json", r#"{"servers": {"s": {}}}"#);
    assert_eq!((world.load().bad_mcp_config, world.status("s")), (None, ServerStatus::Error));
}

#[test]
fn the_root_locates_config_but_does_not_widen_the_folder() {
    let mut world = World::new();
    world.write("shop/deep/file", "");
    world.user_servers(json!({ "mine": { "command": "x", "args": ["${workspaceFolder}"] } }));
    world.project_servers(json!({ "theirs": { "command": "x" } }));
    world.open("shop/deep");
    world.flags.trust_project_mcp = true;
    assert_eq!(world.stdio("theirs").cwd, world.top.join("shop"));
    assert_eq!(Path::new(&world.stdio("mine").args[0]), world.top.join("shop/deep"));
    assert_eq!(
        Path::new(&world.project.as_ref().unwrap().info(&world.environment).short_path),
        Path::new("~/shop/deep")
    );
    assert!(matches!(
        Project::open(&world.top.join("shop/deep/file")),
        Err(ConfigError::ProjectNotAFolder { .. })
    ));
    world.project = None;
    assert_eq!(world.problem("mine").code, "entry_needs_project");
}

#[test]
fn the_users_file_stays_theirs_when_the_home_folder_is_opened() {
    let mut world = World::new();
    world.write(".git/HEAD", "");
    world.user_servers(json!({ "mine": { "command": "x" } }));
    world.open("");
    assert_eq!((world.server("mine").info.scope, world.load().prompt), (Scope::User, None));
}

#[test]
fn the_home_can_be_moved_but_not_to_a_relative_path() {
    let mut world = World::new();
    world.environment.set("DEEPAGENTS_HOME", "~/other");
    assert_eq!(Home::locate(&world.environment).unwrap().root(), world.top.join("other"));
    world.environment.set("DEEPAGENTS_HOME", "other");
    assert!(matches!(Home::locate(&world.environment), Err(ConfigError::HomeNotAbsolute { .. })));
}
