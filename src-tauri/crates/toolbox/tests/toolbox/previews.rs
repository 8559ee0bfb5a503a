use berth_protocol::DiffKind;
use berth_toolbox::Builtin::{EditFile, WriteFile};
use berth_toolbox::ChangeTool::{self, Builtin, Mcp};
use berth_toolbox::preview_change;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{Project, seeded};

/// The diff on one line, such as `=a -b +c`.
fn preview(before: &str, tool: ChangeTool, arguments: Value) -> Option<String> {
    let project = Project::with(&[("a.txt", before), (".env", before)]);
    let change = preview_change(&project.folder, tool, &arguments);
    assert_eq!(project.read("a.txt"), before);
    let lines = change?.diff.into_iter().map(|line| match line.kind {
        DiffKind::Same => format!("={}", line.text),
        DiffKind::Removed => format!("-{}", line.text),
        DiffKind::Added => format!("+{}", line.text),
    });
    Some(lines.collect::<Vec<_>>().join(" "))
}

fn write(path: &str, content: &str) -> Value {
    json!({ "path": path, "content": content })
}

fn server_edit(edits: &[(&str, &str)]) -> Value {
    let edits: Vec<_> = edits.iter().map(|(old, new)| json!({ "oldText": old, "newText": new })).collect();
    json!({ "path": "a.txt", "edits": edits })
}

#[test]
fn each_shape_gives_its_diff() {
    let edit = json!({ "path": "a.txt", "old_text": "b", "new_text": "c" });
    let far_apart = server_edit(&[("0", "x"), ("9", "y")]);
    for (before, tool, arguments, diff) in [
        ("", Builtin(WriteFile), write("new/b.txt", "a\nb\n"), "+a +b"),
        ("a\r\nb\r\n", Builtin(EditFile), edit, "=a -b +c"),
        ("a\n", Builtin(WriteFile), write("a.txt", "a"), "=a -"),
        ("\u{feff}a\r\n", Builtin(WriteFile), write("a.txt", "b\n"), "-a +b"),
        ("\u{feff}a\r\n", Mcp("write_file"), write("a.txt", "b\n"), "-⟨BOM⟩ -⟨CRLF⟩ +⟨LF⟩ -a +b"),
        ("a\nz\na\n", Mcp("edit_file"), server_edit(&[("a", "b"), ("b", "$&")]), "-a +$& =z =a"),
        ("0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n", Mcp("edit_file"), far_apart, "-0 +x =1 =2 =3 =⋯ =6 =7 =8 -9 +y"),
    ] {
        assert_eq!(preview(before, tool, arguments).as_deref(), Some(diff));
    }
}

#[test]
fn what_cannot_be_shown_whole_and_truly_is_not_shown() {
    let mut dry_run = server_edit(&[("a", "b")]);
    dry_run["dryRun"] = json!(true);
    for (tool, arguments) in [
        (Mcp("edit_file"), server_edit(&[("a", "b"), ("  c", "d")])),
        (Mcp("edit_file"), dry_run),
        (Mcp("append_file"), write("a.txt", "b")),
        (Mcp("write_file"), json!({ "path": "a.txt", "content": "b", "mode": "append" })),
        (Mcp("write_file"), write("../b.txt", "b")),
        (Builtin(WriteFile), write("../b.txt", "b")),
        (Builtin(WriteFile), write(".env", "b")),
        (Builtin(WriteFile), write("a.txt", &"b\n".repeat(5_001))),
        (Builtin(WriteFile), write("a.txt", &"b".repeat(2 << 20))),
    ] {
        assert_eq!(preview("a\nc\n", tool, arguments), None, "{tool:?}");
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    /// Files this short fit in the context of any change, so the diff must hold both versions whole.
    #[test]
    fn the_diff_is_what_the_tool_then_does(before in "([ab店]{0,2}\n){0,3}", content in "([ab店]{0,2}\n){0,3}") {
        let project = Project::with(&[("a.txt", &before)]);
        let arguments = write("a.txt", &content);
        let change = preview_change(&project.folder, Builtin(WriteFile), &arguments);
        project.ok(WriteFile, arguments);
        prop_assert_eq!(change.is_none(), before == content);
        if let Some(change) = change {
            let without = |kind| -> String {
                change.diff.iter().filter(|line| line.kind != kind).map(|line| format!("{}\n", line.text)).collect()
            };
            prop_assert_eq!(without(DiffKind::Added), before);
            prop_assert_eq!(without(DiffKind::Removed), project.read("a.txt"));
        }
    }
}
