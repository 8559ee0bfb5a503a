//! The names that the model sees.
//!
//! A name depends only on its own server's list and on the ids of the configured servers, never on what another
//! server lists. So it cannot change, or pass to another tool, when a slow server connects.

use std::collections::HashMap;

const BUILT_IN: [&str; 9] = [
    "read_file",
    "write_file",
    "edit_file",
    "list_dir",
    "search_tools",
    "call_tool",
    "read_result",
    "list_resources",
    "read_resource",
];
const MAX_LENGTH: usize = 64;
const HASH_LENGTH: usize = 10;

/// The exposed name of each of one server's tools.
pub(super) fn exposed_names(server: &str, tools: &[&str], servers: &[&str]) -> Vec<String> {
    let legal = |letter: char| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' };
    let plain: Vec<String> = tools
        .iter()
        .map(|tool| format!("{server}_{}", tool.chars().map(legal).collect::<String>()))
        .collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for name in &plain {
        *uses.entry(name).or_default() += 1;
    }
    // Of the servers `a` and `a_b`, the second owns the names that start with `a_b_`.
    let foreign: Vec<String> =
        servers.iter().filter(|other| other.len() > server.len()).map(|other| format!("{other}_")).collect();
    let letter_first = server.starts_with(|first: char| first.is_ascii_alphabetic());

    let name = |(tool, name): (&&str, &String)| {
        let usable = letter_first
            && tool.is_ascii()
            && name.len() <= MAX_LENGTH
            && (uses[name.as_str()] == 1 || name[server.len() + 1..] == **tool)
            && !BUILT_IN.contains(&name.as_str())
            && !foreign.iter().any(|prefix| name.starts_with(prefix))
            && !looks_hashed(name);
        if usable {
            return name.clone();
        }
        let mut stem = if letter_first { name.clone() } else { format!("mcp_{name}") };
        stem.truncate(MAX_LENGTH - HASH_LENGTH - 1);
        format!("{stem}_{}", &crate::digest(&[server, tool])[..HASH_LENGTH])
    };
    tools.iter().zip(&plain).map(name).collect()
}

/// Such a name is hashed too, or a server could take another tool's name by spelling it out.
fn looks_hashed(name: &str) -> bool {
    name.rsplit_once('_')
        .is_some_and(|(_, end)| end.len() == HASH_LENGTH && end.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::collection::{btree_map, btree_set};
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn names_stay_plain_where_they_can() {
        assert_eq!(
            exposed_names("mail", &["send", "gmail.send"], &["mail"]),
            ["mail_send", "mail_gmail_send"]
        );
        let names = exposed_names("s", &["a.b", "a_b"], &["s"]);
        assert_eq!(names[1], "s_a_b");
        assert!(names[0].starts_with("s_a_b_"));
        assert_ne!(exposed_names("s", &[&names[0][2..]], &["s"])[0], names[0]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn names_are_legal_unique_and_never_built_in(
            servers in btree_map(
                "read|call|[a1_-]{1,3}|a{70}",
                btree_set("file|tool|[a_. 酒店]{1,3}|a{64,66}", 0..12),
                1..8,
            ),
        ) {
            let ids: Vec<&str> = servers.keys().map(String::as_str).collect();
            let mut seen: HashSet<String> = BUILT_IN.map(str::to_owned).into();
            for (id, tools) in &servers {
                for name in exposed_names(id, &tools.iter().map(String::as_str).collect::<Vec<_>>(), &ids) {
                    prop_assert!((3..=64).contains(&name.len()) && name.as_bytes()[0].is_ascii_alphabetic());
                    prop_assert!(name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)));
                    prop_assert!(seen.insert(name.clone()), "{name} is taken");
                }
            }
        }
    }
}
