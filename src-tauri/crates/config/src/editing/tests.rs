//! The readers of pasted text and the file editor, on tables and on random input.

use berth_platform::Environment;
use berth_protocol::{Scope, ServerDraft, TokenStore};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::{Grants, Home, Plan, Target, Vault, load};

fn draft(name: &str, entry: Value) -> ServerDraft {
    ServerDraft { name: name.into(), entry, secrets: Vec::new() }
}

/// Runs `test` for a user whose own `.mcp.json` holds `text`, and gives the file afterwards.
fn with_file(text: &str, test: impl FnOnce(&Inputs)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let environment = Environment::from_iter([
        ("DEEPAGENTS_HOME", folder.path().to_str().unwrap()),
        ("TAKEN_KEY", "other"),
    ]);
    let home = Home::locate(&environment).unwrap();
    std::fs::write(home.mcp_json(), text).unwrap();
    let (flags, grants, vault) = (Flags::default(), Grants::default(), Vault::new(&home, TokenStore::File));
    test(&Inputs {
        home: &home,
        project: None,
        environment: &environment,
        flags: &flags,
        grants: &grants,
        vault: &vault,
    });
    std::fs::read_to_string(home.mcp_json()).unwrap()
}

fn server(inputs: &Inputs, name: &str) -> crate::Server {
    load(inputs).servers.into_iter().find(|server| server.info.name == name).unwrap()
}

fn started(inputs: &Inputs, name: &str) -> crate::StdioTarget {
    let Plan::Run(launch) = server(inputs, name).plan else { panic!("{:?}", server(inputs, name)) };
    let Target::Stdio(stdio) = launch.target().clone() else { panic!("{name} is remote") };
    stdio
}

#[test]
fn what_readmes_say_to_paste_is_understood() {
    let npx = json!({ "command": "npx", "args": ["-y", "pkg"] });
    let keyed = json!({ "command": "npx", "args": ["-y", "pkg"], "env": { "A": "1", "B": "x y" } });
    let bearer = json!({ "url": "https://a.example/mcp", "headers": { "Authorization": "Bearer ${T}" } });
    for (text, name, entry) in [
        (
            "```json\n{\"mcpServers\": {\"a\": {\"command\": \"npx\", \"args\": [\"-y\", \"pkg\",], // why\n}}}\n```",
            "a",
            &npx,
        ),
        (r#""a": {"command": "npx", "args": ["-y", "pkg"], "env": {}, "autoApprove": ["x"]},"#, "a", &npx),
        (r#"{"mcp": {"servers": {"a": {"command": "npx", "args": ["-y", "pkg"]}}}}"#, "a", &npx),
        (r#"{"command": "npx", "args": ["-y", "pkg"]}"#, "pkg", &npx),
        (r#"code --add-mcp '{"name":"a","command":"npx","args":["-y","pkg"]}'"#, "a", &npx),
        (r#"claude mcp add-json a '{"command":"npx","args":["-y","pkg"]}' -s user"#, "a", &npx),
        ("# Run it\n$ npx -y \\\r\n  pkg # latest", "pkg", &npx),
        ("claude mcp add a npx -y pkg", "a", &npx),
        ("claude mcp add a -s user -e A=1 'B=x y' -- npx -y pkg", "a", &keyed),
        ("A=1 B=\"x y\" npx -y pkg", "pkg", &keyed),
        ("claude mcp add a https://a.example/mcp --header \"Authorization: Bearer $T\"", "a", &bearer),
        ("codex mcp add a --url https://a.example/mcp --bearer-token-env-var=T", "a", &bearer),
        ("[mcp_servers.a]\nurl = 'https://a.example/mcp'\nbearer_token_env_var = 'T'", "a", &bearer),
        (
            "https://mcp.shop.example/mcp?a=1&b=2",
            "shop",
            &json!({ "url": "https://mcp.shop.example/mcp?a=1&b=2" }),
        ),
        (
            "npx @shop/mcp@latest ~/a '$B'",
            "shop",
            &json!({ "command": "npx", "args": ["@shop/mcp@latest", "${userHome}/a", "$B"] }),
        ),
        (
            r#"node "C:\my tools\tea\index.js""#,
            "tea",
            &json!({ "command": "node", "args": [r"C:\my tools\tea\index.js"] }),
        ),
        (r#"{"a": {"command": "x", "args": [1.10]}}"#, "a", &json!({ "command": "x", "args": ["1.10"] })),
    ] {
        assert_eq!(read_pasted(text), Ok(vec![draft(name, entry.clone())]), "{text}");
    }
    for (text, code) in [
        ("", "paste_has_no_server"),
        (r#"{"theme": "dark"}"#, "paste_has_no_server"),
        (r#"{"a": {"command": "x" "args": []}}"#, "paste_syntax"),
        ("cd tea && node index.js", "paste_needs_shell"),
        ("npm install\nnpm start", "paste_needs_shell"),
        ("npx 'pkg", "paste_open_quote"),
        ("claude mcp add --wat a npx", "paste_bad_option"),
        (&"x".repeat(70_000), "paste_too_large"),
    ] {
        assert_eq!(read_pasted(text).unwrap_err().code, code, "{text}");
    }
}

#[test]
fn an_edit_touches_only_what_changed_and_a_masked_secret_stays() {
    let before = "// Mine\r\n{\r\n\t\"servers\": {\r\n\t\t/* tea */ \"a\": {\r\n\t\t\t\"command\": \"x\", // why\r\n\
                  \t\t\t\"args\": [1.10, \"old\", \"--db=pg://me:hunter2@one\"],\r\n\t\t\t\"env\": { \"A_KEY\": \"literal\" },\r\n\t\t},\r\n\t},\r\n}\r\n";
    let after = with_file(before, |inputs| {
        let shown = server(inputs, "a").info;
        let mut draft = draft_of(&shown).unwrap();
        assert!(!draft.entry.to_string().contains("hunter2"));
        let moved =
            ServerDraft { entry: json!({ "command": "x", "env": { "B_KEY": "********" } }), ..draft.clone() };
        assert_eq!(edit(inputs, &shown, &moved).unwrap_err().code, "edit_mask_left");

        draft.entry["args"] = json!(["1.10", "new", "--db=pg://me:********@two"]);
        draft.name = "b".into();
        assert_eq!(edit(inputs, &shown, &draft).unwrap(), "b");
        assert_eq!(edit(inputs, &shown, &draft).unwrap_err().code, "edit_outdated");
    });
    assert_eq!(after, before.replace("\"a\"", "\"b\"").replace("old", "new").replace("@one", "@two"));
}

#[test]
fn secrets_reach_the_server_but_not_the_file_and_go_with_it() {
    let args = json!(["--api-key", "s3cret-1", "pg://me:s3cret-2@db", "sk-s3cret-3-0123456789abcdefgh"]);
    let env = json!({ "TAKEN_KEY": "s3cret-4", "PLAIN": "s3cret-5", "A_TOKEN": "${MINE:-s3cret-6}", "USE_AUTH": "true" });
    let typed = ServerDraft {
        secrets: vec!["PLAIN".into()],
        ..draft("a", json!({ "command": "x", "args": args, "env": env }))
    };
    with_file("", |inputs| {
        add(inputs, Scope::User, &[typed]).unwrap();
        let text = std::fs::read_to_string(inputs.home.mcp_json()).unwrap();
        assert!(!text.contains("s3cret") && text.contains("true"), "{text}");

        let shown = server(inputs, "a").info;
        edit(inputs, &shown, &ServerDraft { name: "b".into(), ..draft_of(&shown).unwrap() }).unwrap();
        let stdio = started(inputs, "b");
        assert_eq!(json!(stdio.args), args);
        let values = ["TAKEN_KEY", "PLAIN", "A_TOKEN"].map(|name| stdio.environment.get(name).unwrap());
        assert_eq!(values, ["s3cret-4", "s3cret-5", "s3cret-6"]);

        remove(inputs, &server(inputs, "b").info).unwrap();
        assert_eq!(inputs.home.berth_dir().join("vault").read_dir().unwrap().count(), 0);

        add(inputs, Scope::User, &[draft("c", json!({ "command": "x", "env": { "C_KEY": "YOUR_KEY" } }))])
            .unwrap();
        let Plan::Blocked { problem: Some(problem), .. } = server(inputs, "c").plan else {
            panic!("it has no key")
        };
        assert_eq!(problem.params["variable"], "C_KEY");
    });
}

#[test]
fn turning_on_undoes_every_way_of_turning_off() {
    with_file(r#"{"a": {"command": "x", "disabled": true}}"#, |inputs| {
        std::fs::write(inputs.home.config_toml(), "[mcp]\ndisabled_servers = [\"a\", \"b\"]\n").unwrap();
        switch_server(inputs, &server(inputs, "a").info, false).unwrap();
        switch_server(inputs, &server(inputs, "a").info, true).unwrap();
        assert_eq!(started(inputs, "a").command, "x");
        assert!(std::fs::read_to_string(inputs.home.config_toml()).unwrap().contains("\"b\""));
    });
}

const FILES: &[&str] = &[
    "",
    "// keep",
    "null // keep",
    "{ /* keep */ \"mcpServers\": null }",
    "{\"mcpServers\":[], // keep\n\"inputs\": []}",
    "// keep\r{\"old\":{\"command\":\"x\"}}",
    "{\"servers\":{\"command\":\"x\"}} // keep",
    "{\"servers\":{\"old\":{\"url\":\"https://a.example\"} // keep\n},\"mcpServers\":{\"new\":null,}}",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_or_refused(text in r#"(claude mcp add |\[mcp_servers|[ -~龙\n]|["'\\$={}:] ?|-e |--){0,24}"#) {
        prop_assert!(!read_pasted(&text).is_ok_and(|drafts| drafts.is_empty()));
    }

    #[test]
    fn a_server_starts_as_typed_and_spares_its_neighbours(
        file in prop::sample::select(FILES),
        lists in prop::array::uniform2(prop::collection::vec(r#"--token|[a\\"/龙\n\t\x01=: ]{0,4}"#, 0..5)),
    ) {
        let text = with_file(file, |inputs| {
            let before = load(inputs).servers.len();
            let [first, second] = lists.clone().map(|args| draft("new", json!({ "command": "x", "args": args })));
            add(inputs, Scope::User, &[first]).unwrap();
            assert_eq!(started(inputs, "new").args, lists[0]);
            edit(inputs, &server(inputs, "new").info, &second).unwrap();
            assert_eq!(started(inputs, "new").args, lists[1]);
            remove(inputs, &server(inputs, "new").info).unwrap();
            assert_eq!(load(inputs).servers.len(), before);
        });
        prop_assert_eq!(text.contains("keep"), file.contains("keep"), "{}", text);
    }
}
