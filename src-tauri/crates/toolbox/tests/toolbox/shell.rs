use std::time::{Duration, Instant};

use berth_toolbox::Builtin::Shell;
use berth_toolbox::{RunOptions, ToolError};
use serde_json::json;

use crate::{Project, options};

fn wait_until_ended(project: &Project) {
    let id = project.read("id");
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap();
        if matches!(state.stdout.trim_ascii().first(), None | Some(b'Z')) {
            return;
        }
        assert!(Instant::now() < deadline, "process {id} survived");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn it_runs_in_the_folder_without_input_or_keys_and_keeps_the_order_of_output() {
    let project = Project::with(&[("a.txt", "one\n")]);
    let command = "cat a.txt; echo two >&2; cat; echo ${DEEPSEEK_API_KEY:-three}";
    assert_eq!(project.ok(Shell, json!({ "command": command })), "one\ntwo\nthree\n");
    project.fails(Shell, json!({ "command": "echo oh; exit 3" }), "(exit status: 3).\noh");
}

#[test]
fn output_streams_in_whole_characters() {
    let project = Project::with(&[]);
    let (sender, heard) = std::sync::mpsc::channel();
    let signal = project.folder.join("heard");
    let on_output = move |text: &str| {
        sender.send(text.to_owned()).unwrap();
        std::fs::write(&signal, "").unwrap();
    };
    let command = r"printf 'a\351\205'; until [ -e heard ]; do sleep 0.01; done; printf '\222'";
    let options = RunOptions { on_output: Some(Box::new(on_output)), ..options() };
    assert_eq!(project.run_with(Shell, json!({ "command": command }), options).unwrap(), "a酒");
    assert_eq!(heard.iter().collect::<Vec<_>>(), ["a", "酒"]);
}

#[test]
fn a_flood_keeps_its_start_and_end() {
    let command = "echo first; yes | head -c 5000000; echo last";
    let output = Project::with(&[]).ok(Shell, json!({ "command": command }));
    assert!(output.starts_with("first\n") && output.ends_with("last\n") && output.len() < 1_100_000);
    assert!(output.contains(&format!("[{} bytes of output were not kept.]", 5_000_011 - (1 << 20))));
}

#[test]
fn background_processes_end_with_the_command() {
    let project = Project::with(&[]);
    assert_eq!(project.ok(Shell, json!({ "command": "sleep 600 & echo $! > id; echo done" })), "done\n");
    wait_until_ended(&project);
}

#[test]
fn cancelling_ends_the_tree() {
    let project = Project::with(&[]);
    let mut options = options();
    let cancel = options.cancel.clone();
    options.on_output = Some(Box::new(move |_| cancel.cancel()));
    let result =
        project.run_with(Shell, json!({ "command": "sleep 600 & echo $! > id; echo go; wait" }), options);
    assert!(matches!(result, Err(ToolError::Cancelled)));
    wait_until_ended(&project);
}

#[test]
fn the_time_limit_stops_a_command_that_never_pauses() {
    let options = RunOptions { timeout: Duration::from_millis(300), ..options() };
    let result = Project::with(&[]).run_with(Shell, json!({ "command": "yes" }), options);
    assert!(matches!(result, Err(ToolError::TimedOut { .. })));
}
