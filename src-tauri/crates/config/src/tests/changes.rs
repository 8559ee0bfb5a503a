//! What the user's edits, imports and switches do in a project.

use super::*;

fn draft(name: &str, entry: Value) -> ServerDraft {
    ServerDraft { name: name.into(), entry, secrets: Vec::new() }
}

#[test]
fn a_private_server_of_claude_code_is_imported_to_the_users_own_file() {
    let world = World::new();
    let shop = world.top.join("shop").to_str().unwrap().to_owned();
    let servers = json!({ "s": { "command": "node", "args": ["s.js", "unrecognised"] } });
    world.write(".claude.json", json!({ "projects": { &shop: { "mcpServers": servers } } }).to_string());
    let offer = editing::find_imports(&world.inputs(), &[]).offers.remove(0);
    assert_eq!((offer.scope, offer.target.as_str()), (Scope::User, "node s.js unrecognised"));
    editing::import(&world.inputs(), &[], &[offer.key]).unwrap();
    assert!(!world.top.join("shop/.mcp.json").exists());
    let own: Value = serde_json::from_str(&world.read(".deepagents/.mcp.json")).unwrap();
    assert_eq!(own["mcpServers"]["s"]["cwd"], shop);
}

#[test]
fn switches_follow_an_entry_to_another_of_the_projects_files() {
    let world = World::new();
    world.project_servers(json!({ "s": { "command": "x" }, "t": { "command": "x" } }));
    world.answer(TrustChoice::Remember);
    editing::switch_server(&world.inputs(), &world.server("s").info, false).unwrap();
    let with_all_tools = world.launch("t").filter().clone();
    editing::switch_tool(&world.inputs(), &world.server("t").info, "erase", false).unwrap();
    let without_one = world.launch("t").filter().clone();
    assert_ne!(without_one, with_all_tools);

    world.write("shop/.cursor/mcp.json", world.read("shop/.mcp.json"));
    fs::remove_file(world.top.join("shop/.mcp.json")).unwrap();
    assert_eq!((world.status("s"), world.launch("t").filter()), (ServerStatus::Disabled, &without_one));
}

#[test]
fn an_edit_lasts_as_long_as_the_answer_before_it() {
    for (choice, after_restart) in
        [(TrustChoice::Once, ServerStatus::Untrusted), (TrustChoice::Remember, ServerStatus::Ok)]
    {
        for name in ["s", "renamed"] {
            let mut world = World::new();
            world.project_servers(json!({ "s": { "command": "x" } }));
            world.answer(choice);
            let edited = draft(name, json!({ "command": "y" }));
            editing::edit(&world.inputs(), &world.server("s").info, &edited).unwrap();
            assert_eq!(world.status(name), ServerStatus::Ok);
            world.restart();
            assert_eq!(world.status(name), after_restart);
        }
    }
}

#[test]
fn a_description_stays_as_typed_but_an_unused_key_is_not_written() {
    let world = World::new();
    let entry = json!({
        "url": "https://a.example/mcp", "description": "token: ask Ann",
        "apiKey": "s3cret-1", "env": { "DB": "pg://me:s3cret-2@db" },
    });
    editing::add(&world.inputs(), Scope::Project, &[draft("s", entry)]).unwrap();
    let shown = world.server("s").info;
    editing::edit(&world.inputs(), &shown, &editing::draft_of(&shown).unwrap()).unwrap();
    let text = world.read("shop/.mcp.json");
    assert!(text.contains("token: ask Ann") && !text.contains("s3cret"), "{text}");
}
