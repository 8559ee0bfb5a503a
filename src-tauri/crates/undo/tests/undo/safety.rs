use berth_protocol::{ChangesError, HiddenDiff, UndoState, Unrecorded};

use crate::{Project, codes};

#[test]
fn an_edit_made_after_the_list_was_shown_is_left_alone() {
    let project = Project::new("echo old > a; echo old > b");
    project.turn("echo new > a; echo new > b");
    let plan = project.plan();
    project.sh("echo own > a");
    assert_eq!(codes(&project.confirm(plan)), ["undo_file_changed"]);
    assert_eq!([project.read("a"), project.read("b")], ["own\n", "old\n"]);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = Project::new("echo old > a; touch -t 202001010000 a");
    // Past the tick of the file's clock, so that its stamp is trusted.
    std::thread::sleep(std::time::Duration::from_millis(100));
    project.turn("echo new > a; touch -t 202001010000 a");
    project.undo();
    assert_eq!(project.read("a"), "old\n");
}

#[test]
fn a_file_that_was_ignored_before_is_never_taken_for_a_new_one() {
    let project = Project::new("echo kept > .gitignore; echo precious > kept");
    project.turn("rm .gitignore; echo more >> kept");
    let set = project.sets().remove(0);
    assert_eq!((set.file_count, set.uncovered[0].path.as_str()), (1, "kept"));
    assert_eq!(set.uncovered[0].reason, Unrecorded::Ignored);
    project.undo();
    assert_eq!(project.read("kept"), "precious\nmore\n");
}

#[test]
fn a_file_moved_in_from_outside_needs_its_own_yes() {
    let project = Project::new("echo only > ../outside");
    std::thread::sleep(std::time::Duration::from_millis(100));
    project.turn("mv ../outside inside");
    assert_eq!(project.states(), [UndoState::MovedIn]);
}

#[test]
fn a_link_put_in_a_folders_place_carries_no_write_outside() {
    let project = Project::new("mkdir sub ../outside; echo old > sub/a; echo theirs > ../outside/a");
    project.turn("echo new > sub/a");
    project.sh("rm -r sub; ln -s ../outside sub");
    assert_eq!(codes(&project.undo()), ["undo_not_a_folder"]);
    assert_eq!(project.read("../outside/a"), "theirs\n");
}

#[test]
fn a_folder_that_the_turn_made_stays_for_the_files_put_there_since() {
    let project = Project::new("");
    project.turn("mkdir made; echo new > made/a");
    project.sh("echo own > made/b");
    assert_eq!(project.undo().restored, 1);
    project.sh("test ! -e made/a; test -e made/b");
}

#[test]
fn turns_that_overlap_or_are_cut_off_say_so_and_a_running_one_bars_undo() {
    let project = Project::new("echo old > a");
    let first = project.begin();
    project.turn("echo new > a");
    let second = project.sets().remove(0);
    assert_eq!(second.problem.unwrap().code, "undo_overlapped");
    assert_eq!(project.recorder.plan(second.id, None), Err(ChangesError::UndoWhileRunning));

    drop(first);
    // A child that another test is starting holds the lock until it has replaced its program.
    let ended = std::iter::repeat_with(|| project.sets().remove(1)).find(|set| !set.running).unwrap();
    assert_eq!(ended.problem.unwrap().code, "undo_interrupted");
    assert_eq!(project.recorder.plan(ended.id, None).unwrap()[0].state, UndoState::Uncertain);
}

#[test]
fn a_diff_shows_no_secret_and_a_pipe_is_not_waited_for() {
    let project = Project::new("mkfifo pipe");
    project.turn("echo KEY=1 > .env; echo 'say hunter2' > b; printf 'a\\0b' > c");
    let set = project.sets().remove(0);
    let diff = |index: usize| {
        project.recorder.diff(set.id, set.files[index].id, |text| text.replace("hunter2", "***")).unwrap()
    };
    assert_eq!((diff(0).hidden, diff(2).hidden), (Some(HiddenDiff::Secret), Some(HiddenDiff::Binary)));
    assert_eq!(diff(1).lines[0].text, "say ***");
}
