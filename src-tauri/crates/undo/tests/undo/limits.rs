use std::time::Duration;

use berth_protocol::{UndoState, Unrecorded};
use tokio_util::sync::CancellationToken;

use crate::{Project, codes, recorder};

const NOISE: &str = "head -c 200000 /dev/urandom";

#[test]
fn nothing_is_copied_from_a_folder_with_too_many_names() {
    let mut project = Project::new(&format!("for n in 1 2 3 4 5 6; do {NOISE} > $n; done"));
    project.recorder.limits.names = 5;
    assert!(project.begin().is_none());
    assert_eq!(project.sets().remove(0).problem.unwrap().code, "undo_folder_too_large");
    assert!(project.store_bytes() < 100_000);
}

#[test]
fn a_folder_of_thousands_of_names_is_listed_whole() {
    let project = Project::new("seq 2500 | xargs touch");
    project.turn("echo new > 1700; rm 2; echo new > 9999");
    let paths: Vec<_> = project.sets().remove(0).files.into_iter().map(|file| file.path).collect();
    assert_eq!(paths, ["1700", "2", "9999"]);
}

#[test]
fn large_files_give_way_to_small_ones() {
    let mut project = Project::new(&format!("{NOISE} > large"));
    project.recorder.limits.folder_bytes = 200_000;
    project.turn("true");
    project.sh("echo old > small");
    project.turn("echo new > small; echo more >> large");
    let set = project.sets().remove(0);
    assert_eq!((set.files[0].path.as_str(), set.uncovered[0].reason), ("small", Unrecorded::OverLimit));
}

#[test]
fn what_is_too_large_to_copy_is_never_replaced() {
    let mut project = Project::new("echo old > a");
    project.recorder.limits.file_bytes = 1000;
    project.turn("echo new > a");
    project.sh(&format!("{NOISE} > a"));
    assert_eq!(project.states(), [UndoState::Blocked]);
    assert_eq!(codes(&project.undo()), ["undo_file_blocked"]);
}

#[test]
fn the_store_shrinks_to_its_limit_and_the_last_turn_can_still_be_undone() {
    let mut project = Project::new("");
    project.recorder.limits.history_bytes = 700_000;
    for _ in 0..10 {
        project.turn(&format!("{NOISE} > a"));
    }
    assert_eq!(project.sets().len(), 2);
    assert!(project.store_bytes() < 800_000, "{}", project.store_bytes());

    let before = project.tree("project");
    project.turn("rm a");
    project.undo();
    assert_eq!(project.tree("project"), before);
}

#[test]
fn old_records_and_other_folders_are_dropped() {
    let mut project = Project::new(&format!("{NOISE} > a"));
    project.recorder.limits.records = 3;
    (0..5).for_each(|_| project.turn("echo more >> b"));
    assert_eq!(project.sets().len(), 3);
    project.recorder.limits.age = Duration::ZERO;
    project.turn("echo more >> b");
    assert_eq!(project.sets().len(), 1);

    let mut other = recorder(project.root.path(), "other");
    other.limits.store_bytes = 100_000;
    other.begin("chat", "turn", &CancellationToken::new()).unwrap().unwrap().finish().unwrap();
    assert!(project.sets().is_empty() && project.store_bytes() < 100_000);
}

#[test]
fn a_folder_that_a_repository_above_it_ignores_is_covered() {
    let project = Project::new("mkdir ../.git; echo '*' > ../.gitignore; echo old > a");
    project.turn("echo new > a");
    project.undo();
    assert_eq!(project.read("a"), "old\n");
}

#[test]
fn a_forgotten_conversation_leaves_no_copies_and_spares_the_others() {
    let project = Project::new("echo zebra > a; echo giraffe > b");
    let holds = |text: &str| {
        project.tree("home").values().any(|(_, content)| String::from_utf8_lossy(content).contains(text))
    };
    let other = project.recorder.begin("other", "turn", &CancellationToken::new()).unwrap().unwrap();
    project.sh("rm b");
    other.finish().unwrap();
    project.turn("rm a");
    assert!(holds("zebra"));

    project.recorder.forget("chat").unwrap();
    assert!(!holds("zebra"));
    project.undo();
    assert_eq!(project.read("b"), "giraffe\n");

    project.turn("echo new > c");
    for conversation in ["other", "chat"] {
        project.recorder.forget(conversation).unwrap();
    }
    assert!(project.sets().is_empty() && !holds("giraffe"));
}
