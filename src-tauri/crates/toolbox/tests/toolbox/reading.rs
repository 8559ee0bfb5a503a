use berth_toolbox::Builtin::{Glob, Grep, ListDir, ReadFile};
use berth_toolbox::LARGE_RESULT_BYTES;
use serde_json::json;

use crate::Project;

#[test]
fn a_file_reads_and_searches_the_same_however_it_was_saved() {
    let project = Project::with(&[]);
    let utf16 = "\u{feff}酒店\r\nend\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["酒店\nend\n".into(), "\u{feff}酒店\r\nend\r\n".into(), utf16] as [Vec<u8>; 3] {
        project.write("a.txt", bytes);
        assert_eq!(project.ok(ReadFile, json!({ "path": "a.txt" })), "酒店\nend\n");
        assert_eq!(project.ok(Grep, json!({ "pattern": "^酒店$" })), "a.txt:1:酒店");
    }
    project.write("a.txt", b"caf\xe9");
    assert!(project.ok(ReadFile, json!({ "path": "a.txt" })).starts_with("caf�\n[This file is not UTF-8"));
}

#[test]
fn a_long_file_is_read_in_pages_that_add_up() {
    let text: String = (1..=6_000).map(|number| format!("第 {number} 行\n")).collect();
    let project = Project::with(&[("a.txt", &text)]);
    let (mut joined, mut offset) = (String::new(), Some(1));
    while offset.is_some() {
        let page = project.ok(ReadFile, json!({ "path": "a.txt", "offset": offset }));
        assert!(page.len() <= LARGE_RESULT_BYTES);
        let (lines, footer) = page.split_once("\n[Lines").unwrap_or((&page, ""));
        joined += lines;
        offset = footer.rsplit_once(' ').map(|(_, next)| next.trim_end_matches(".]").parse().unwrap());
    }
    assert_eq!(joined, text);
    assert_eq!(
        project.ok(ReadFile, json!({ "path": "a.txt", "offset": 2, "limit": 1 })),
        "第 2 行\n\n[Lines 2-2 of 6000. Continue with offset 3.]"
    );
    project.fails(ReadFile, json!({ "path": "a.txt", "offset": 6_001 }), "has 6000 lines");
}

#[test]
fn what_cannot_be_read_says_why() {
    let project = Project::with(&[("sub/a.bin", "\0")]);
    std::fs::File::create(project.folder.join("huge")).unwrap().set_len(33 << 20).unwrap();
    for (path, words) in
        [("sub", "is a folder"), ("sub/a.bin", "binary"), ("no", "not exist"), ("huge", "32 MB")]
    {
        project.fails(ReadFile, json!({ "path": path }), words);
    }
    project.fails(ListDir, json!({ "path": "huge" }), "not a folder");
    project.fails(Grep, json!({ "pattern": "call(" }), "not a valid regular expression");
    project.fails(Glob, json!({ "pattern": "[a" }), "not valid");
}

fn repository() -> Project {
    Project::with(&[
        (".git/hook.rs", "fn git"),
        (".gitignore", "\u{feff}target/\r\n*.log\r\n"),
        (".hidden/a.rs", "fn hidden"),
        ("build.rs", "fn build"),
        ("src/.gitignore", "!keep.log"),
        ("src/deep/b.rs", "// b\nFN deep"),
        ("src/keep.log", "fn kept"),
        ("src/other.log", "fn other"),
        ("target/c.rs", "fn built"),
        ("z/keep.log", "fn ignored"),
    ])
}

#[test]
fn list_dir_shows_everything_in_order() {
    assert_eq!(
        repository().ok(ListDir, json!({})),
        ".git/\n.gitignore\n.hidden/\nbuild.rs\nsrc/\ntarget/\nz/"
    );
}

#[test]
fn glob_follows_gitignore_unless_pointed_past_it() {
    let project = repository();
    let absolute = format!("{}/src/**/*.rs", project.folder.display());
    for (pattern, path, found) in [
        ("*.rs", ".", ".hidden/a.rs\nbuild.rs\nsrc/deep/b.rs"),
        ("./*.rs", "", "build.rs"),
        ("**/*.log", ".", "src/keep.log"),
        ("*.log", "src", "src/keep.log"),
        ("deep/*.{rs,py}", "src", "src/deep/b.rs"),
        ("src/deep/*", "src", "src/deep/b.rs"),
        (&absolute, ".", "src/deep/b.rs"),
        ("*.rs", "target", "target/c.rs"),
    ] {
        assert_eq!(project.ok(Glob, json!({ "pattern": pattern, "path": path })), found, "{pattern}");
    }
    assert!(project.ok(Glob, json!({ "pattern": "src/*.rs" })).starts_with("[No matches"));
}

#[test]
fn grep_filters_by_glob_and_case() {
    let project = repository();
    assert_eq!(
        project.ok(Grep, json!({ "pattern": "fn\\s+\\w+" })),
        ".hidden/a.rs:1:fn hidden\nbuild.rs:1:fn build\nsrc/keep.log:1:fn kept"
    );
    let arguments = json!({ "pattern": "fn", "path": "src", "glob": "*.rs", "ignore_case": true });
    assert_eq!(project.ok(Grep, arguments), "src/deep/b.rs:2:FN deep");
}

#[test]
fn grep_shows_the_match_in_a_long_line_and_stops_at_its_limit() {
    let long = format!("{0}needle{0}", "酒".repeat(500_000));
    let project = Project::with(&[("long", &long), ("many", &"hay\n".repeat(501))]);
    let found = project.ok(Grep, json!({ "pattern": "needle" }));
    assert!(found.len() < 500 && found.contains("酒needle酒"), "{found}");
    let found = project.ok(Grep, json!({ "pattern": "hay" }));
    assert!(found.ends_with("many:500:hay\n[Stopped at 500 matches. Narrow the pattern, path or glob.]"));
}

#[test]
fn long_listings_say_that_they_are_cut() {
    let project = Project::with(&[]);
    (0..2_001).for_each(|number| project.write(&format!("{number:04}"), ""));
    assert!(project.ok(ListDir, json!({})).contains("1999\n[The first 2000 of 2001 entries."));
    assert!(project.ok(Glob, json!({ "pattern": "*" })).contains("1999\n[Stopped at 2000 files."));
}
