//! Reading and printing. Text from a repo, server or model must not be able to drive the terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use serde::Serialize;
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};

/// Writes a line on stderr.
pub fn note(line: impl Display) {
    // With stderr closed there is nowhere left to say so.
    writeln!(io::stderr(), "{}", defused(&line.to_string())).ok();
}

/// Writes a line on stdout.
pub fn print(line: impl Display) {
    write(&format!("{line}\n"));
}

pub fn print_json(value: &impl Serialize) {
    print(serde_json::to_string(value).expect("protocol types are JSON"));
}

/// Writes on stdout: unchanged for a program, defused for a terminal.
pub fn write(text: &str) {
    let mut output = io::stdout().lock();
    let text = if output.is_terminal() { defused(text) } else { text.into() };
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        // A reader such as `head` may leave early.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            note(format!("berth: could not write the output: {error}"));
            std::process::exit(1);
        }
        _ => {}
    }
}

pub fn input_lines() -> Lines<BufReader<Stdin>> {
    BufReader::new(tokio::io::stdin()).lines()
}

pub async fn agrees(input: &mut Lines<BufReader<Stdin>>, question: &str) -> bool {
    note(format!("{question} [y/N]"));
    let typed = input.next_line().await.ok().flatten().unwrap_or_default();
    matches!(typed.trim().to_lowercase().as_str(), "y" | "yes")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The name that a unit variant has in JSON.
pub fn word(variant: impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

fn defused(text: &str) -> Cow<'_, str> {
    let is_command = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if !text.contains(is_command) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if is_command(character) { safe.extend(character.escape_default()) } else { safe.push(character) }
    }
    safe.into()
}
