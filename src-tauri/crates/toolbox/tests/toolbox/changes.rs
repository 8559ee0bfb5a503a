use std::fs;

use berth_toolbox::Builtin::{EditFile, WriteFile};
use proptest::prelude::*;
use serde_json::json;

use crate::{Project, any_call, seeded};

#[test]
fn writing_keeps_line_ends_and_the_mark() {
    for (before, content, after) in [
        ("a\r\nb\r\n", "c\nd\n", "c\r\nd\r\n"),
        ("a\nb\n", "c\r\nd", "c\nd"),
        ("\u{feff}a\r\n", "酒店\n", "\u{feff}酒店\r\n"),
        ("\u{feff}a", "\u{feff}b", "\u{feff}b"),
        ("", "a\r\nb\n", "a\r\nb\n"),
    ] {
        let project = Project::with(&[("a.txt", before)]);
        project.ok(WriteFile, json!({ "path": "a.txt", "content": content }));
        assert_eq!(project.read("a.txt"), after);
        assert_eq!(fs::read_dir(&project.folder).unwrap().count(), 1);
    }
}

#[test]
fn writing_creates_missing_folders() {
    let project = Project::with(&[]);
    let said = project.ok(WriteFile, json!({ "path": "新 folder/deep/a.txt", "content": "hi" }));
    assert_eq!(said, "Created 新 folder/deep/a.txt (2 bytes).");
    assert_eq!(project.read("新 folder/deep/a.txt"), "hi");
}

#[test]
fn an_edit_leaves_mixed_line_ends_alone() {
    let project = Project::with(&[("a.txt", "\u{feff}one\r\ntwo\r\nthree\nfour\r\n")]);
    project.ok(EditFile, json!({ "path": "a.txt", "old_text": "one\ntwo", "new_text": "1\n$0" }));
    assert_eq!(project.read("a.txt"), "\u{feff}1\r\n$0\r\nthree\nfour\r\n");
}

#[test]
fn an_unclear_edit_is_refused() {
    let project = Project::with(&[("a.txt", "aaa")]);
    for (old, words) in [("aa", "more than once"), ("b", "is not in"), ("", "is empty")] {
        project.fails(EditFile, json!({ "path": "a.txt", "old_text": old, "new_text": "x" }), words);
    }
    project.fails(EditFile, any_call("b.txt"), "does not exist");
    assert_eq!(project.read("a.txt"), "aaa");
}

#[test]
fn an_edit_cannot_grow_a_file_past_the_limit() {
    let project = Project::with(&[("a.txt", &"a".repeat(100_000))]);
    let edit =
        json!({ "path": "a.txt", "old_text": "a", "new_text": "b".repeat(100_000), "replace_all": true });
    project.fails(EditFile, edit, "over the limit of 32 MB");
}

#[test]
fn a_file_that_is_not_utf8_is_left_alone() {
    let project = Project::with(&[]);
    let files: [(&[u8], &str); 3] =
        [(b"old \xbe\xc6\xb5\xea", "not UTF-8"), (b"\xff\xfeo\0l\0d\0", "not UTF-8"), (b"old\0", "binary")];
    for (bytes, words) in files {
        project.write("a.txt", bytes);
        project.fails(EditFile, any_call("a.txt"), words);
        project.fails(WriteFile, any_call("a.txt"), words);
        assert_eq!(fs::read(project.folder.join("a.txt")).unwrap(), bytes);
    }
}

#[cfg(unix)]
#[test]
fn the_mode_and_a_link_survive_and_read_only_is_respected() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::with(&[("run.sh", "old")]);
    let script = project.folder.join("run.sh");
    project.link("link", "run.sh");
    fs::set_permissions(&script, PermissionsExt::from_mode(0o751)).unwrap();
    project.ok(EditFile, any_call("link"));
    assert_eq!(fs::metadata(&script).unwrap().permissions().mode() & 0o777, 0o751);
    assert!(project.folder.join("link").is_symlink());

    fs::set_permissions(&script, PermissionsExt::from_mode(0o444)).unwrap();
    project.fails(WriteFile, json!({ "path": "run.sh", "content": "newer" }), "read-only");
    assert_eq!(project.read("run.sh"), "new");
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn one_edit_touches_nothing_else(
        before in "(a|店|\r|\n|\r\n){0,12}", after in "(a|店|\r|\n|\r\n){0,12}", new in "[b酒$1]{0,4}",
        in_file in "\n|\r\n", in_call in "\n|\r\n",
    ) {
        let project = Project::with(&[("a.txt", &format!("{before}<{in_file}>{after}"))]);
        project.ok(EditFile, json!({ "path": "a.txt", "old_text": format!("<{in_call}>"), "new_text": new }));
        prop_assert_eq!(project.read("a.txt"), format!("{before}{new}{after}"));
    }

    #[test]
    fn a_windows_file_is_edited_like_a_plain_one(
        rest in "[a店\n]{0,16}", old in "[a店\n]{1,3}", new in "[ab\n]{0,4}",
    ) {
        let plain = format!("{rest}{old}\n{rest}");
        let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let project = Project::with(&[("a.txt", &windows(&plain))]);
        project.ok(EditFile, json!({ "path": "a.txt", "old_text": old, "new_text": new, "replace_all": true }));
        prop_assert_eq!(project.read("a.txt"), windows(&plain.replace(&old, &new)));
    }
}
