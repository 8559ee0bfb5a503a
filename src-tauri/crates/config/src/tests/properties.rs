//! What must hold for any input.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::expand::{Budget, unknown_placeholder};
use crate::fingerprint::{canonical, fingerprint};
use crate::name::server_id;

/// The plain, slow meaning of `*`, `?` and one class.
fn reference_match(pattern: &[&str], name: &[char]) -> bool {
    match (pattern, name) {
        ([], _) => name.is_empty(),
        (["*", rest @ ..], _) => (0..=name.len()).any(|taken| reference_match(rest, &name[taken..])),
        (_, []) => false,
        ([piece, rest @ ..], [first, others @ ..]) => {
            let fits = match *piece {
                "?" => true,
                "[!a-b]" => !matches!(first, 'a' | 'b'),
                literal => literal.starts_with(*first),
            };
            fits && reference_match(rest, others)
        }
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        ".{0,6}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((".{0,3}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn patterns_agree_with_their_plain_meaning(
        pieces in prop::collection::vec(prop::sample::select(&["*", "*", "?", "[!a-b]", "a", "/", "店"][..]), 0..6),
        name in "[ab/店]{0,6}",
    ) {
        let expected = reference_match(&pieces, &name.chars().collect::<Vec<_>>());
        prop_assert_eq!(NamePattern::new(&pieces.concat()).matches(&name), expected);
    }

    #[test]
    fn any_name_matches_its_escaped_self(name in r"[\[\]!*?a\\{},^店-]{0,10}") {
        let escape = |next: char| if "*?[".contains(next) { format!("[{next}]") } else { next.to_string() };
        let pattern = NamePattern::new(&name.chars().map(escape).collect::<String>());
        prop_assert!(pattern.matches(&name) && !pattern.matches(&(name.clone() + "a")));
    }

    #[test]
    fn expansion_takes_one_pass(before in "[^$]{0,8}", value in r"(\$\{A\}|.){0,6}", after in "[^$]{0,8}") {
        let expanded = Budget::new().expand(&format!("{before}${{A}}{after}"), |_| Some(value.clone()));
        prop_assert_eq!(expanded.unwrap(), before + &value + &after);
    }

    #[test]
    fn what_is_not_replaced_stays_as_written(text in r"(\$\{|\}|:-|env:|input:|A|店|\$){0,12}") {
        let put_back = Budget::new().expand(&text, |reference| Some(text[reference.range.clone()].to_owned()));
        prop_assert_eq!(&put_back.unwrap(), &text);
        prop_assert!(unknown_placeholder(&text).is_none() || text.contains('$'));
    }

    #[test]
    fn ids_are_legal_distinct_and_their_own_ids(one in "[aB /.店_-]{1,5}|.{1,120}", other in "[aB /.店_-]{1,5}") {
        if let Some(id) = server_id(&one) {
            prop_assert!(id.len() <= 100 && id.chars().all(|next| next.is_ascii_alphanumeric() || "_-".contains(next)));
            prop_assert_eq!(server_id(&other) == Some(id.clone()), one.trim() == other.trim());
            prop_assert_eq!(server_id(&id), Some(id));
        }
    }

    #[test]
    fn a_fingerprint_ignores_key_order_and_loses_nothing_else(entry in any_json()) {
        let mut sorted = entry.clone();
        sorted.sort_all_objects();
        prop_assert_eq!(fingerprint(&sorted), fingerprint(&entry));
        prop_assert_eq!(serde_json::from_str::<Value>(&canonical(&entry)).unwrap(), entry);
    }

    #[test]
    fn a_quoted_env_value_survives(noise in r#"[A=$ #\\店{}\n]{0,20}"#, value in "[^'\r]{0,20}") {
        let parsed = crate::dotenv::parse(&format!("{noise}\nZ='{value}'\n"), Path::new(".env"), &Environment::default()).unwrap();
        prop_assert_eq!(parsed.values.get("Z"), Some(&value[..]));
    }

    #[test]
    fn a_token_in_a_query_is_masked_after_any_noise(noise in r"(://|[@:;=? &店]|key|Bearer |\$\{A:-x\}){0,10}") {
        let entry = json!({ "args": [noise, format!("https://h/?{noise}&token=SECRET")] });
        prop_assert!(!crate::redact::redact(&entry).to_string().contains("SECRET"));
    }
}
