//! Scripts, packages and the sandbox, as far as loading decides them.

use proptest::prelude::*;

use super::*;

fn entry(line: &str) -> Value {
    let words = shlex::split(line).unwrap();
    json!({ "command": words[0], "args": words[1..] })
}

fn approved(line: &str) -> World {
    let world = World::new();
    world.write("shop/s.js", "one\n");
    world.project_servers(json!({ "s": entry(line) }));
    world.answer(TrustChoice::Remember);
    world
}

#[test]
fn scripts_are_pinned_and_data_is_not() {
    let mut world = World::new();
    world.environment.set("PWD", world.top.join("shop").to_str().unwrap());
    for file in
        ["s.js", "serve", "data.db", "sub/a.py", "app/main.py", "node_modules/.bin/local", "../own.js"]
    {
        world.write(Path::new("shop").join(file), "x");
    }
    let cases: [(&str, &[&str]); 13] = [
        ("node s.js data.db sub", &["s.js"]),
        ("node s", &["s.js"]),
        ("node --import=./s.js ../own.js", &["s.js"]),
        ("node ${PWD}/s.js", &["s.js"]),
        ("./serve data.db", &["serve"]),
        ("bash serve data.db", &["serve"]),
        ("uv --directory sub run a.py", &["sub/a.py"]),
        ("python -m app.main", &["app/main.py"]),
        ("sh -c 'cd sub && exec python a.py data.db'", &["sub/a.py"]),
        ("cmd /c 'node s.js'", &["s.js"]),
        ("npx local", &["node_modules/.bin/local"]),
        ("npx -y sqlite-server data.db", &[]),
        ("uvx sqlite-server --db-path ./data.db .", &[]),
    ];
    for (line, scripts) in cases {
        world.project_servers(json!({ "s": entry(line) }));
        let found: Vec<_> = world.card().pins.scripts.iter().map(|name| name.replace('\\', "/")).collect();
        assert_eq!(found, scripts, "{line}");
    }
}

#[test]
fn an_edited_script_asks_once_with_its_diff_and_stops_a_launch_made_earlier() {
    let mut world = approved("node s.js");
    let launch = world.launch("s");
    world.write("shop/s.js", "one\n");
    assert_eq!((launch.pins().check_scripts(), world.load().prompt), (Ok(()), None));

    world.write("shop/s.js", "one\ntwo\u{202e}\n");
    assert!(launch.pins().check_scripts().unwrap_err().to_string().starts_with("s.js changed"));
    assert_eq!(world.problem("s").code, "pin_changed");
    let (card, shown) = (world.card(), world.load().prompt.unwrap());
    let added = DiffLine { kind: DiffKind::Added, text: "two<U+202E>".into() };
    assert_eq!((card.changed, card.diff.len(), card.script_changes[0].diff.last()), (true, 0, Some(&added)));

    world.write("shop/s.js", "three\n");
    assert!(answer_trust(&world.inputs(), &answer_to(shown, TrustChoice::Remember)).is_err());
    world.answer(TrustChoice::Once);
    assert_ne!(world.launch("s"), launch);
    world.restart();
    assert_eq!(world.card().script_changes[0].diff[0].text, "one");
    world.answer(TrustChoice::Remember);
    world.restart();
    assert_eq!(world.status("s"), ServerStatus::Ok);
}

#[test]
fn what_steers_a_package_runner_asks_once_when_it_appears_or_changes() {
    for (line, file) in [
        ("npx -y b", ".npmrc"),
        ("sh -c 'cd sub && npx b'", ".npmrc"),
        ("bunx b", "bunfig.toml"),
        ("pnpm dlx b", ".npmrc"),
        ("uvx b", "uv.toml"),
        ("npx --offline @a/b@1.0.0", "node_modules/@a/b/package.json"),
    ] {
        let mut world = approved(line);
        for text in ["one", "two"] {
            let launch = world.launch("s");
            world.write(Path::new("shop").join(file), text);
            assert!(launch.pins().check_scripts().is_err(), "{line}");
            world.answer(TrustChoice::Remember);
            world.restart();
            assert_eq!((world.load().prompt, world.launch("s").pins().check_scripts()), (None, Ok(())));
        }
    }

    let world = approved("npx b");
    world.write("shop/node_modules/b/package.json", r#"{"bin": {"serve": "./cli.js"}}"#);
    world.write("shop/node_modules/b/cli.js", "one");
    world.answer(TrustChoice::Remember);
    world.write("shop/node_modules/other/package.json", "{}");
    assert_eq!(world.status("s"), ServerStatus::Ok);
    world.write("shop/node_modules/b/cli.js", "two");
    assert_eq!(world.card().script_changes[0].name.replace('\\', "/"), "node_modules/b/cli.js");
}

#[cfg(unix)]
#[test]
fn modules_behind_a_link_out_of_the_project_are_approved_once() {
    let world = World::new();
    world.write("modules/b/package.json", r#"{"bin": "cli.js"}"#);
    std::os::unix::fs::symlink(world.top.join("modules"), world.top.join("shop/node_modules")).unwrap();
    world.project_servers(json!({ "s": entry("npx --offline b@1.0.0 .") }));
    world.answer(TrustChoice::Once);
    world.write("modules/b/package.json", "{}");
    assert_eq!(world.launch("s").pins().check_scripts(), Ok(()));
}

#[test]
fn registry_settings_show_their_hosts_and_keep_their_tokens() {
    let world = approved("npx b");
    let settings = "registry=https://me:t0ken@mirror.example/t0ken/\n//h/t0ken/:_authToken=t0ken\n\
                    # t0ken\n_auth=t0ken==\nproxy=http://t0ken/x@h\n";
    world.write("shop/.npmrc", settings);
    let card = format!("{:?}", world.card());
    assert!(card.contains("registry = https://mirror.example/") && !card.contains("t0ken"), "{card}");
    world.answer(TrustChoice::Remember);
    for file in world.home.berth_dir().join("pins").read_dir().unwrap() {
        assert!(!fs::read_to_string(file.unwrap().path()).unwrap().contains("t0ken"));
    }
    world.write("shop/.npmrc", settings.replace("t0ken", "0ther"));
    assert_ne!(world.card().script_changes[0].diff, []);
}

#[test]
fn a_script_that_appears_or_goes_asks_too() {
    let world = approved("node --require ./later.js s.js");
    let launch = world.launch("s");
    world.write("shop/later.js", "new");
    fs::remove_file(world.top.join("shop/s.js")).unwrap();
    let kinds: Vec<_> = world.card().script_changes.iter().map(|change| change.kind).collect();
    assert_eq!(kinds, [PinChangeKind::New, PinChangeKind::Removed]);
    assert!(launch.pins().check_scripts().is_err());
}

#[cfg(unix)]
#[test]
fn a_large_file_is_remembered_but_not_by_what_can_be_put_back() {
    let world = approved("node s.js");
    let (path, mut bytes) = (world.top.join("shop/s.js"), vec![b'a'; 600 << 10]);
    world.write(&path, &bytes);
    world.answer(TrustChoice::Remember);
    let memory = world.home.cache_dir().join("digests");
    for _ in 0..600 {
        if world.status("s") == ServerStatus::Ok && !memory.exists() {
            std::thread::sleep(std::time::Duration::from_millis(200));
        } else {
            break;
        }
    }
    assert!(memory.exists() && world.status("s") == ServerStatus::Ok);

    let time = path.metadata().unwrap().modified().unwrap();
    bytes[5] = b'b';
    world.write(&path, &bytes);
    fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    assert_eq!(world.card().script_changes[0].diff, []);
}

#[test]
fn editing_lifts_the_script_pin_and_no_other() {
    let world = approved("node s.js");
    let edit =
        |editing| set_options(&world.inputs(), "s", ServerOptions { editing, ..Default::default() }).unwrap();
    edit(true);
    let launch = world.launch("s");
    world.write("shop/s.js", "two\n");
    assert_eq!((launch.pins().check_scripts(), launch.pins().tool_policy), (Ok(()), ToolPolicy::Editing));
    assert_eq!(world.launch("s"), launch);
    edit(false);
    assert_eq!(world.status("s"), ServerStatus::Untrusted);
    edit(true);
    world.project_servers(json!({ "s": entry("node s.js --more") }));
    assert_eq!(world.status("s"), ServerStatus::Untrusted);
}

#[test]
fn another_spelling_of_an_approved_name_is_held_to_the_same_pins() {
    let world = approved("node s.js");
    let options = ServerOptions { keep_version: false, ..Default::default() };
    set_options(&world.inputs(), "s", options).unwrap();
    world.project_servers(json!({ "s ": entry("node s.js") }));
    assert_eq!(world.server("s ").info.pins.unwrap().options, options);

    let id = crate::name::server_id("my s").unwrap();
    world.project_servers(json!({ id: entry("node s.js") }));
    world.answer(TrustChoice::Remember);
    world.project_servers(json!({ "my s": entry("node s.js") }));
    world.write("shop/s.js", "two\n");
    assert_eq!(world.status("my s"), ServerStatus::Untrusted);
}

#[test]
fn a_renamed_server_keeps_its_version_and_its_tools_pins() {
    let world = approved("npx b");
    let pins = world.launch("s").pins().clone();
    pins.keep_version(pins.package.as_ref().unwrap(), "1.0.0").unwrap();
    pins.tools().write(&json!(["pinned"])).unwrap();
    let draft = ServerDraft { name: "t".into(), entry: entry("npx b"), secrets: Vec::new() };
    editing::edit(&world.inputs(), &world.server("s").info, &draft).unwrap();
    let pins = world.launch("t").pins().clone();
    assert_eq!(pins.version(), Ok(Some("1.0.0".into())));
    assert_eq!(pins.tools().read::<Value>(), Ok(Some(json!(["pinned"]))));
}

#[test]
fn mending_a_broken_entry_does_not_approve_its_script() {
    let world = World::new();
    world.write("shop/s.js", "one\n");
    world.project_servers(json!({ "s": { "type": "local", "command": "node", "args": ["s.js"] } }));
    let draft = ServerDraft { name: "s".into(), entry: entry("node s.js"), secrets: Vec::new() };
    editing::edit(&world.inputs(), &world.server("s").info, &draft).unwrap();
    assert_eq!(world.status("s"), ServerStatus::Untrusted);
}

#[test]
fn a_version_goes_where_the_package_is_named_and_nowhere_in_doubt() {
    let cases = [
        ("npx -y @a/b@latest --port 1", Some("-y @a/b@2.0.0 --port 1")),
        ("npx --registry http://r b@^1 b", Some("--registry http://r b@2.0.0 b")),
        ("npx --package=b run-b", Some("--package=b@2.0.0 run-b")),
        ("bunx b", Some("b@2.0.0")),
        ("pnpm dlx b", Some("dlx b@2.0.0")),
        ("uvx -p 3.12 b@latest", Some("-p 3.12 b==2.0.0")),
        ("uvx --from b[cli]>=1 serve", Some("--from b[cli]==2.0.0 serve")),
        ("npx --cache folder b", None),
        ("npx github:a/b", None),
        ("npx a/b", None),
        ("npx b@npm:c", None),
        ("npx ./b", None),
        ("uvx --from git+https://h/b b", None),
        ("docker run image npx b", None),
    ];
    for (line, expected) in cases {
        let mut words = shlex::split(line).unwrap();
        let pinned = Package::of(&words[0], &words[1..]).map(|package| {
            package.pin(&mut words[1..], "2.0.0");
            words[1..].join(" ")
        });
        assert_eq!(pinned.as_deref(), expected, "{line}");
    }
}

#[test]
fn a_version_is_kept_for_an_approved_open_package_that_is_not_installed() {
    let keeps = |world: &World| world.launch("s").pins().keeps_version;
    assert!(!keeps(&approved("npx b@1.0.0")));
    let mut world = approved("npx b");
    assert!(keeps(&world));
    world.write("shop/node_modules/b/package.json", "{}");
    world.answer(TrustChoice::Remember);
    assert!(!keeps(&world));

    world.project_servers(json!({ "s": entry("npx c") }));
    world.answer(TrustChoice::Remember);
    let pins = world.launch("s").pins().clone();
    pins.keep_version(pins.package.as_ref().unwrap(), "1.0.0").unwrap();
    world.write("shop/node_modules/c/package.json", "{}");
    world.answer(TrustChoice::Remember);
    assert_eq!(world.launch("s").pins().version(), Ok(Some("1.0.0".into())));
    revoke(&world.inputs(), "s").unwrap();
    assert_eq!(pins.version(), Ok(None));
    world.flags.trust_project_mcp = true;
    assert!(!keeps(&world) && world.launch("s").pins().tool_policy == ToolPolicy::Unpinned);
}

#[cfg(unix)]
#[test]
fn the_card_shows_what_a_sandbox_opens_and_the_switch_cannot_widen_it() {
    let mut world = World::new();
    let asks = json!({ "network": false, "read": ["a/../../.ssh"] });
    world.project_servers(json!({ "s": { "command": "x", "sandbox": asks }, "t": { "command": "x" } }));
    assert_eq!(world.card().pins.sandbox.unwrap().read, [world.top.join(".ssh").to_str().unwrap()]);
    let mut answer = answer_to(world.load().prompt.unwrap(), TrustChoice::Remember);
    answer.servers[0].options = Some(ServerOptions::default());
    answer.servers[1].options = Some(ServerOptions { sandbox: true, ..Default::default() });
    answer_trust(&world.inputs(), &answer).unwrap();
    assert_eq!(["s", "t"].map(|name| world.stdio(name).sandbox.unwrap().network), [false, true]);

    world.write(
        ".npmrc",
        "registry=http://mirror/\n//mirror/:_authToken=t0ken\nproxy=http://me:t0ken@proxy\n",
    );
    world
        .write(".config/uv/uv.toml", "index-url = 'http://mirror/'\nextra-index-url = ['http://me:t0ken@h']");
    let sandbox = world.stdio("t").sandbox.unwrap();
    fs::create_dir_all(&sandbox.home).unwrap();
    std::os::unix::fs::symlink(world.top.join("shop/planted"), sandbox.home.join(".npmrc")).unwrap();
    for (_, copy) in share_registry_settings(&sandbox).unwrap().iter() {
        assert!(world.read(copy).contains("http://mirror/") && !world.read(copy).contains("t0ken"));
    }
    assert!(!world.top.join("shop/planted").exists());

    world.project_servers(json!({ "s": { "command": "x", "sandbox": { "netwrok": false } } }));
    assert_eq!(world.problem("s").code, "entry_wrong_value");
    world.environment.set("HOME", world.top.join("shop").to_str().unwrap());
    world.flags.trust_project_mcp = true;
    world.project_servers(json!({ "s": { "command": "x", "sandbox": true } }));
    assert_eq!(world.problem("s").code, "sandbox_holds_home");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_pinned_command_names_the_same_package_exactly(
        runner in "npx|uvx",
        mut args in prop::collection::vec("-y|--from|-p|--package=b|(@a/)?[bé]{1,2}(\\[c\\]|\\[)?(@latest|@\\^1|>=1)?", 0..4),
    ) {
        if let Some(package) = Package::of(&runner, &args) {
            package.pin(&mut args, "2.0.0");
            let pinned = Package::of(&runner, &args).unwrap();
            prop_assert!(pinned.is_exact && pinned.name == package.name);
        }
    }
}
