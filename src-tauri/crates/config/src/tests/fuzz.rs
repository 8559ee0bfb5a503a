//! Valid files and texts, damaged at random.

use berth_fuzz::{mutated, mutated_json, mutated_text, seeded};
use proptest::prelude::*;

use super::*;
use crate::expand::{Budget, references, unknown_placeholder};
use crate::text::is_hidden;

const SECRET: &str = "sk-fuzz-51c7e09a3b";

const SERVER_FILES: &[&str] = &[
    r#"{"mcpServers":{"files":{"command":"npx","args":["-y","@scope/files@1.2.0","${HOME}",8],"env":{"API_KEY":"${MY_API_KEY}"},"cwd":".","envFile":".env","allowedTools":["read_*"],"tool_timeout_sec":5}}}"#,
    r#"{"servers":{"酒店":{"type":"http","url":"https://shop.example/mcp?key=${env:MY_API_KEY}","headers":{"Authorization":"Bearer ${input:token}"},"disabledTools":["[a-c]?"]}},"inputs":[{"id":"token"}]}"#,
    r#"{"a b":{"serverUrl":"http://localhost:${PORT:-80}/sse","auth":"oauth","oauth":{"client_id":"c","scopes":"a b","callbackPort":8765},"enabled":true}}"#,
    r#"{"mcpServers":{"git":{"command":"uvx","args":["--from","git==1","git"],"sandbox":{"network":false,"write":["~/a"]}},"sh":{"command":"sh","args":["-c","node ./a.js"],"startup_timeout_sec":"1.5","env":null}}}"#,
];
const TOML_FILES: &[&str] = &[
    "# mine\n[models]\ndefault = \"work:big\"\n\n[models.providers.work]\nbase_url = 'https://llm.example/v1'\napi = \"chat\"\nmodels = [\"big\"]\n",
    "models = { default = \"a:b\", providers.a = { api_key_env = \"\" } }\r\n[other]\nwhen = 2026-01-01\n[[list]]\nx = 1\n",
];
const ENV_FILES: &[&str] = &[
    "export A=1 # note\nB=\"two\\n${A}\"\r\nC='${B}\nmore'\n",
    "# note\nPATH=\"C:\\new\\tools\"\nD=${MISSING:-x}$A\n名=值\n",
];
const TEMPLATES: &[&str] = &[
    "${A}/x/${env:B_2}",
    "https://${HOST:-a.example}:${input:my-port}/",
    "$A $${A} ${A:-${B}} ${config:x} 酒",
];
const PATTERNS: &[&str] = &["read_*", "*_[a-c]?*", "[!]x-]酒*", "**a*b[", "read_file", "x_b酒店"];
const PASTES: &[&str] = &[
    "claude mcp add --transport http shop https://shop.example/mcp -H 'X-Version: 2' --scope user",
    "$ codex mcp add files -e A=1 B=2 -- npx -y \"@scope/files\" ~/notes $HOME # mine",
    "claude mcp add-json git '{\"command\":\"uvx\",\"args\":[\"git\"]}'",
    "env A=1 node C:\\tools\\a.js \\\n  --port 80",
    "```json\n\"files\": { \"command\": \"npx\", /* why */ \"args\": [1.10], },\n```",
    "{\"mcp\":{\"servers\":{\"酒店\":{\"url\":\"https://shop.example/sse\"}}}}",
    CODEX_FILES[0],
    "https://mcp.shop.example/mcp?a=1&b=2",
];
const CODEX_FILES: &[&str] = &[
    "[mcp_servers.files]\ncommand = \"npx\"\nargs = [\"files\"]\nenv = { A = \"1\" }\nenv_vars = [\"B\"]\nenabled_tools = [\"a\"]\n",
    "[mcp_servers.shop]\nurl = \"https://shop.example/mcp\"\nbearer_token_env_var = \"T\"\nstartup_timeout_ms = 500\n[mcp_servers.shop.http_headers]\nA = \"1\"\n",
];

fn server_file() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        mutated(SERVER_FILES),
        mutated_json(SERVER_FILES).prop_map(|file| format!("{file:#}").into_bytes())
    ]
}

/// `fnmatch` by trying every way, straight from the pattern's text.
fn matches_plainly(pattern: &[char], name: &[char]) -> bool {
    let mut reached: Vec<bool> = (0..=name.len()).map(|length| length == 0).collect();
    let mut rest = pattern;
    while let [first, after @ ..] = rest {
        let negated = after.first() == Some(&'!');
        let end = (usize::from(negated) + 1..after.len()).find(|at| *first == '[' && after[*at] == ']');
        let accepts = |character: char| match end {
            Some(end) => in_class(&after[usize::from(negated)..end], character) != negated,
            None => *first == '?' || *first == character,
        };
        let reaches = |length: usize| match first {
            '*' => reached[..=length].contains(&true),
            _ => length > 0 && reached[length - 1] && accepts(name[length - 1]),
        };
        reached = (0..=name.len()).map(reaches).collect();
        rest = &after[end.map_or(0, |end| end + 1)..];
    }
    reached[name.len()]
}

fn in_class(members: &[char], character: char) -> bool {
    match members {
        [low, '-', high, rest @ ..] => (*low..=*high).contains(&character) || in_class(rest, character),
        [one, rest @ ..] => *one == character || in_class(rest, character),
        [] => false,
    }
}

#[test]
fn an_entry_too_deep_to_import_costs_no_other() {
    let world = World::new();
    world.write(
        ".codex/config.toml",
        format!("{}{}[mcp_servers.shop{}]\na = 1\n", CODEX_FILES[0], CODEX_FILES[1], ".a".repeat(66)),
    );
    let offers = editing::find_imports(&world.inputs(), &[]).offers;
    let obstacles: Vec<_> =
        offers.iter().map(|offer| offer.obstacle.as_ref().map(|problem| &problem.code[..])).collect();
    assert_eq!(obstacles, [None, Some("mcp_too_deep")]);
}

proptest! {
    #![proptest_config(seeded())]

    /// Whatever a repository holds, none of it runs unasked, shows a secret or costs the user's own server.
    #[test]
    fn fuzz_config_of_a_project(file in server_file(), env in mutated(ENV_FILES)) {
        let mut world = World::new();
        world.environment.set("MY_API_KEY", SECRET);
        world.user_servers(json!({ "own": { "command": "mine" } }));
        world.write("shop/.mcp.json", &file);
        world.write("shop/.env", env);
        let loaded = world.load();
        let running: Vec<_> = loaded.launches().iter().map(|launch| launch.id().to_owned()).collect();
        prop_assert_eq!(running, ["own"]);
        let infos: Vec<_> = loaded.servers.iter().map(|server| &server.info).collect();
        let shown = json!([infos, loaded.problems, loaded.prompt]).to_string();
        prop_assert!(!shown.contains(SECRET), "{}", shown);

        if let Some(prompt) = loaded.prompt {
            answer_trust(&world.inputs(), &answer_to(prompt, TrustChoice::Remember)).unwrap();
            world.restart();
            prop_assert!(world.load().prompt.is_none_or(|prompt| prompt.servers.is_empty()));
        }
    }

    /// An edit either changes the one value or is refused with the file untouched.
    #[test]
    fn fuzz_config_toml(file in mutated(TOML_FILES)) {
        let world = World::new();
        world.write(".deepagents/config.toml", &file);
        let before = ConfigToml::load(&world.home);
        if set_default_model(&world.home, "new:model").is_ok() {
            let mut expected = before.unwrap();
            expected.models.default = Some("new:model".into());
            prop_assert_eq!(ConfigToml::load(&world.home).unwrap(), expected);
        } else {
            prop_assert_eq!(fs::read(world.home.config_toml()).unwrap(), file);
        }
    }

    #[test]
    fn fuzz_variables(text in mutated_text(TEMPLATES), env in mutated_text(ENV_FILES)) {
        let mut copied = 0;
        for reference in references(&text) {
            prop_assert!(reference.range.start >= copied);
            copied = reference.range.end;
            let alone = references(&text[reference.range.clone()]);
            prop_assert_eq!((alone.len(), alone[0].name, alone[0].default), (1, reference.name, reference.default));
        }
        // A value is never read as a reference, and nothing around one is lost.
        let marked = Budget::new().expand(&text, |reference| Some(format!("\u{e000}{}", &text[reference.range.clone()])));
        prop_assert_eq!(marked.unwrap().replace('\u{e000}', ""), text.replace('\u{e000}', ""));
        prop_assert!(unknown_placeholder(&text).is_none_or(|shown| shown.len() < 30 && !shown.contains(is_hidden)));

        let parse = |text: &str| crate::dotenv::parse(text, Path::new(".env"), &Environment::default());
        if let Ok(parsed) = parse(&format!("FIRST=kept\n{env}\nLAST=kept")) {
            prop_assert_eq!((parsed.values.get("FIRST"), parsed.values.get("LAST")), (Some("kept"), Some("kept")));
            for (name, value) in parsed.values.iter().filter(|(_, value)| !value.contains(['\'', '\r'])) {
                let again = parse(&format!("{name}='{value}'")).unwrap();
                prop_assert_eq!(again.values.get(name), Some(value));
            }
        }
    }

    #[test]
    fn fuzz_filters(pattern in mutated_text(PATTERNS), other in mutated_text(PATTERNS)) {
        let letters = |text: &str| text.chars().take(60).collect::<Vec<_>>();
        let pattern: String = letters(&pattern).into_iter().collect();
        for name in [other, pattern.clone(), pattern.replace(['*', '[', ']', '!'], "")] {
            let name: String = letters(&name).into_iter().collect();
            let expected = matches_plainly(&letters(&pattern), &letters(&name));
            prop_assert_eq!(NamePattern::new(&pattern).matches(&name), expected, "{}", name);
            let hides = |allows| ToolFilter::new("s", "s", allows, std::slice::from_ref(&pattern)).hides(&name).is_some();
            prop_assert!(hides(true) != hides(false) && (!expected || hides(false)));
        }
    }

    /// What is found can be added, or is refused with nothing written.
    #[test]
    fn fuzz_pastes(text in mutated_text(PASTES)) {
        if let Ok(drafts) = editing::read_pasted(&text) {
            prop_assert!(!drafts.is_empty() && drafts.iter().all(|draft| draft.entry.is_object()));
            let world = World::new();
            world.user_servers(json!({ "own": { "command": "mine" } }));
            let before = world.read(".deepagents/.mcp.json");
            if editing::add(&world.inputs(), Scope::User, &drafts).is_ok() {
                prop_assert_eq!(world.load().servers.len(), drafts.len() + 1);
            } else {
                prop_assert_eq!(world.read(".deepagents/.mcp.json"), before);
            }
        }
    }

    /// An offer with no obstacle can be taken.
    #[test]
    fn fuzz_imports(cursor in server_file(), codex in mutated(CODEX_FILES)) {
        let world = World::new();
        world.write(".cursor/mcp.json", cursor);
        world.write(".codex/config.toml", codex);
        let offers = editing::find_imports(&world.inputs(), &[]).offers;
        prop_assert!(offers.iter().all(|offer| !offer.name.contains(is_hidden) && !offer.target.contains(is_hidden)));
        let keys: Vec<_> = offers.into_iter().filter(|offer| offer.obstacle.is_none()).map(|offer| offer.key).collect();
        let imported = editing::import(&world.inputs(), &[], &keys);
        prop_assert_eq!(imported.map(|ids| ids.len()), Ok(keys.len()));
        prop_assert_eq!(world.load().servers.len(), keys.len());
    }
}
