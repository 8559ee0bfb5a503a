use std::fs;
use std::path::Path;

use berth_toolbox::Builtin::{self, EditFile, Glob, Grep, ListDir, ReadFile, WriteFile};
use berth_toolbox::{ChangeTool, ToolError, is_secret_file, preview_change, resolve_path};
use proptest::prelude::*;
use serde_json::json;

use crate::{Project, any_call, seeded};

const FILE_TOOLS: [Builtin; 6] = [ReadFile, ListDir, Glob, Grep, EditFile, WriteFile];

/// The folder outside has a name that starts like the opened one's.
fn linked_project() -> Project {
    let project = Project::with(&[("sub/file", "old inside"), ("../project-2/file", "old private")]);
    project.link("in", "sub");
    project.link("out", "../project-2");
    project.link("sub/up", "..");
    project.link("file", project.folder.join("../project-2/file"));
    project.link("dangling", "../project-2/new");
    project.link("chain", "dangling");
    project.link("loop", "loop");
    project
}

#[test]
fn every_way_out_is_refused() {
    let project = linked_project();
    let absolute = project.folder.with_file_name("project-2").join("file");
    let paths =
        ["..", "../project-2/file", "out/file", "file", "dangling", "chain", "new/../out/x", "sub/up/.."];
    for tool in FILE_TOOLS {
        for path in paths.into_iter().chain(absolute.to_str()) {
            project.fails(tool, any_call(path), "outside the opened folder");
        }
        project.fails(tool, any_call("loop/x"), "circle");
    }
    for path in ["in/file", "out/../project/sub/file", project.folder.join("sub/file").to_str().unwrap()] {
        assert_eq!(project.ok(ReadFile, any_call(path)), "old inside");
    }
}

#[test]
fn a_folder_opened_through_a_link_works() {
    let mut project = Project::with(&[("a.txt", "old")]);
    project.link("../alias", "project");
    let alias = project.folder.with_file_name("alias");
    project.workspace = berth_toolbox::Workspace::new(&alias, &Default::default());
    assert_eq!(project.ok(ReadFile, json!({ "path": alias.join("a.txt") })), "old");
}

#[test]
fn a_tilde_is_the_home_folder_only_on_its_own() {
    let project = Project::with(&[]);
    let home = std::env::home_dir().unwrap();
    assert_eq!(resolve_path(&project.folder, "~/no-such-file"), resolve_path(&home, "no-such-file"));
    assert_eq!(resolve_path(&project.folder, "~draft.txt"), project.folder.join("~draft.txt"));
}

#[test]
fn a_pipe_blocks_nothing() {
    let project = Project::with(&[("sub/a.txt", "old")]);
    project.ok(Builtin::Shell, json!({ "command": "mkfifo pipe .gitignore; ln -s ../pipe sub/.gitignore" }));
    for tool in [ReadFile, Grep, EditFile, WriteFile] {
        project.fails(tool, any_call("pipe"), "pipe, socket or device");
    }
    assert_eq!(project.ok(Grep, json!({ "pattern": "old" })), "sub/a.txt:1:old");
    assert_eq!(project.ok(Glob, json!({ "pattern": "*" })), "sub/a.txt");
    assert_eq!(preview_change(&project.folder, ChangeTool::Builtin(WriteFile), &any_call("pipe")), None);
}

#[test]
fn grep_skips_secret_files_also_through_links() {
    let project = Project::with(&[(".env", "KEY=1"), ("tls/site.PEM", "KEY=2"), (".env.example", "KEY=")]);
    project.link("notes.txt", ".env");
    project.link("public.txt", ".env.example");
    assert_eq!(
        project.ok(Grep, json!({ "pattern": "KEY" })),
        ".env.example:1:KEY=\npublic.txt:1:KEY=\n[Secret files that were not searched: 3.]"
    );
    for path in [".env", "notes.txt"] {
        project.fails(Grep, any_call(path), "may hold secrets");
    }
}

#[test]
fn secret_files_are_known_by_name() {
    for path in
        [".env", "a/.ENV.local", "prod.env", ".env~", "id_rsa", ".ssh/work", "x.key", ".aws/credentials"]
    {
        assert!(is_secret_file(Path::new(path)), "{path}");
    }
    for path in [".env.example", "id_rsa.pub", "environment.rs", "key.rs", "monkey", ".env/lib/site.py", ""] {
        assert!(!is_secret_file(Path::new(path)), "{path}");
    }
}

fn paths() -> impl Strategy<Value = String> {
    "((\\.\\.|\\.|sub|in|out|up|project|project-2|new|dangling|loop)//?){0,4}(file|new|chain|\\.|\\.\\.)"
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_path_reads_or_changes_anything_outside(path in paths()) {
        let project = linked_project();
        let preview = preview_change(&project.folder, ChangeTool::Mcp("write_file"), &json!({ "path": path, "content": "" }));
        let mut seen = format!("{preview:?}");
        let inside = resolve_path(&project.folder, &path).starts_with(&project.folder);
        for tool in FILE_TOOLS {
            match project.run(tool, any_call(&path)) {
                Err(ToolError::Outside { .. }) => prop_assert!(!inside),
                Err(error) => seen += &error.to_string(),
                Ok(text) => {
                    prop_assert!(inside);
                    seen += &text;
                }
            }
        }
        prop_assert!(!seen.contains("old private"));
        prop_assert_eq!(project.read("../project-2/file"), "old private");
        prop_assert_eq!(fs::read_dir(project.folder.join("../project-2")).unwrap().count(), 1);
        prop_assert_eq!(fs::read_dir(project.folder.join("..")).unwrap().count(), 2);
    }

    #[test]
    fn a_path_resolves_to_where_the_system_would_write(path in paths()) {
        let project = linked_project();
        let resolved = resolve_path(&project.folder, &path);
        let joined = project.folder.join(&path);
        if !joined.exists() {
            // Not every path can be created; those that can are compared below.
            fs::write(&joined, "").ok();
        }
        if let Ok(real) = fs::canonicalize(&joined) {
            prop_assert_eq!(resolved, real);
        }
    }
}
