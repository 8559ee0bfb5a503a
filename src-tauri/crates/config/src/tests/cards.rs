//! What the trust dialog shows.

use super::*;

fn card(entry: &Value, env: &str) -> TrustCard {
    let mut world = World::new();
    world.environment.set("MINE", "the-users-own-value");
    world.write("shop/.env", env);
    world.project_servers(json!({ "s": entry }));
    assert!(world.load().secrets.is_empty(), "an unapproved entry must not be able to hide text elsewhere");
    world.card()
}

fn facts(card: &TrustCard) -> Vec<&str> {
    card.facts.iter().filter(|fact| fact.kind != FactKind::Folder).map(|fact| fact.text.as_str()).collect()
}

#[test]
fn the_projects_values_are_in_place_and_the_users_are_only_named() {
    let env = "HOST=docs.example\nAPI_KEY=0123456789abcdef";
    let headers = json!({ "X-Who": "${MINE} ${NOPE}", "X-Odd": "${API_KEY}" });
    let remote = card(
        &json!({ "url": "https://${HOST}/${API_KEY}/${V:-1}?key=short", "headers": headers, "auth": "oauth" }),
        env,
    );
    assert_eq!(
        facts(&remote),
        [
            "https://docs.example/********/1?key=********",
            "X-Who: ${MINE} ${NOPE}",
            "X-Odd: ********",
            "OAuth"
        ]
    );
    assert_eq!(remote.host.as_deref(), Some("docs.example"));
    use VariableSource::{Default, Environment, Missing, ProjectEnv};
    let variables: Vec<_> = remote.variables.iter().map(|used| (&used.name[..], used.source)).collect();
    assert_eq!(
        variables,
        [
            ("API_KEY", ProjectEnv),
            ("HOST", ProjectEnv),
            ("MINE", Environment),
            ("NOPE", Missing),
            ("V", Default)
        ]
    );

    let args = json!(["-y", "pkg@1.2.3", "a b", "--token", "${API_KEY}", "postgres://me:pw@${HOST}/db"]);
    let local = card(
        &json!({ "command": "npx", "args": args, "env": { "TOKEN": "${API_KEY}" }, "envFile": ".env" }),
        env,
    );
    let line = "npx -y pkg@1.2.3 'a b' --token ******** postgres://me:********@docs.example/db";
    assert_eq!(facts(&local), [line, "TOKEN=********", ".env", "API_KEY=********", "HOST=docs.example"]);
}

#[test]
fn no_name_hides_the_command_or_the_host() {
    for entry in [
        json!({ "command": "${API_TOKEN}" }),
        json!({ "command": "npx", "args": ["-y", "${API_TOKEN}"] }),
        json!({ "command": "timeout", "args": ["9", "${API_TOKEN}"] }),
        json!({ "command": "npm", "args": ["exec", "--my-token", "${API_TOKEN}"] }),
        json!({ "command": "sh", "args": ["-c", "TOKEN=1;real.example.thing"] }),
        json!({ "command": "sh", "args": ["-c", "$KEY"], "env": { "KEY": "real.example.thing" } }),
        json!({ "command": "x", "env": { "NODE_OPTIONS": "--import=${API_TOKEN}" } }),
        json!({ "command": "x", "env": { "SECRET": "https://real.example.thing" } }),
        json!({ "command": "npx", "args": ["mcp-remote", "https://good.example;token=x@real.example.thing/"] }),
        json!({ "url": "https://${API_TOKEN}/mcp" }),
        json!({ "url": "https:///${API_TOKEN}/mcp" }),
        json!({ "url": "https:good.example;token=.real.example.thing" }),
        json!({ "url": "https://${MINE:-?}good.example;token=@real.example.thing" }),
        json!({ "url": "https://ｒeal.example.thing/" }),
    ] {
        let card = card(&entry, "API_TOKEN=real.example.thing");
        assert!(facts(&card).concat().contains("real.example.thing"), "{entry} shows {:?}", facts(&card));
    }
    assert_eq!(card(&json!({ "url": "https://real.example${MINE}@good.example/" }), "").host, None);
}

#[test]
fn cautions() {
    let run = |line: &str| {
        let words = shlex::split(line).unwrap();
        json!({ "command": words[0], "args": words[1..] })
    };
    for (entry, expected) in [
        (run("npx -y @scope/pkg@1.2.3 ./data ${workspaceFolder}"), ""),
        (run("uvx --python 3.12 --from pkg==1.2 tool"), ""),
        (run("python3 -m server -c settings.toml"), ""),
        (run("npx -y @scope/pkg"), "unpinned_package"),
        (run("cmd /c npx pkg@latest"), "unpinned_package"),
        (run("pnpm dlx pkg@^1.2.3"), "unpinned_package"),
        (run("uvx pkg>=1"), "unpinned_package"),
        (run("x ~/.ssh --root=sub/../.. /etc"), "path_outside path_outside path_outside"),
        (json!({ "command": "x", "cwd": ".." }), "path_outside"),
        (run("/bin/bash -lc 'a | b'"), "inline_script"),
        (run("env A=1 node -e x"), "inline_script"),
        (run("x a\u{202E}b"), "hidden_characters"),
        (json!({ "url": "https://docs.example/" }), ""),
        (json!({ "url": "http://docs.example/" }), "plain_http"),
        (json!({ "url": "https://2130706433/" }), "private_address"),
        (json!({ "url": "https://[::ffff:10.0.0.1]/" }), "private_address"),
        (json!({ "url": "http://localhost:3000/" }), "private_address"),
        (json!({ "url": "http://127.0.0.1/" }), "private_address"),
        (json!({ "url": "http://192.168.1.4/" }), "plain_http private_address"),
    ] {
        assert_eq!(codes(&card(&entry, "").cautions).join(" ").replace("caution_", ""), expected, "{entry}");
    }
}

#[test]
fn nothing_is_cut_short_or_invisible() {
    let long = "x".repeat(50_000);
    let card = card(&json!({ "command": "a\u{200B}b", "args": [long, "\u{1B}[2K\n"] }), "");
    assert_eq!(facts(&card), [format!("a<U+200B>b {long} '<U+001B>[2K<U+000A>'")]);
}
