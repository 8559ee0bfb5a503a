use std::fs;

use berth_protocol::{AgentError, ItemId, SearchHit};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::tests::{fresh, say};
use crate::{Query, Scope, Store};

fn search(store: &Store, text: &str, scope: Scope) -> Vec<SearchHit> {
    store.search(&Query::parse(text).unwrap(), scope, 50, |text| text.replace("hunter2222", "****")).unwrap()
}

/// The excerpts, with brackets around the matches.
fn found(store: &Store, text: &str) -> Vec<String> {
    let line = |hit: SearchHit| {
        hit.excerpt.into_iter().map(|part| if part.matched { format!("[{}]", part.text) } else { part.text })
    };
    search(store, text, Scope::Everywhere).into_iter().map(|hit| line(hit).collect()).collect()
}

#[test]
fn words_and_phrases_are_found_in_both_languages() {
    let (_folder, store, chat) = fresh();
    for text in [
        "徐州站附近的酒店",
        "喝酒，店里",
        "A hotel\nnear me",
        "Near Hotels",
        "用ＡＰＩ查 read_file",
        "key hunter2222",
    ] {
        say(&store, &chat, text, None);
    }
    let cases: &[(&str, &[&str])] = &[
        ("酒店", &["徐州站附近的[酒店]"]),
        ("酒", &["喝[酒]，店里", "徐州站附近的[酒]店"]),
        ("酒店 徐州", &["[徐州]站附近的[酒店]"]),
        ("HOTEL", &["A [hotel] near me", "Near [Hotels]"]),
        ("\"hotel near\"", &["A [hotel near] me"]),
        ("api查 read_fil", &["用[ＡＰＩ查] [read_file]"]),
        ("first", &["[First]"]),
        ("hotel OR 酒店", &[]),
        ("hunter", &[]),
        ("* ( \" -", &[]),
    ];
    for (query, excerpts) in cases {
        assert_eq!(found(&store, query), *excerpts, "{query}");
    }
    assert_eq!(search(&store, "酒店", Scope::Project(Some("/shop"))).len(), 1);
    assert_eq!(search(&store, "酒店", Scope::Project(None)), []);
}

#[test]
fn an_erased_conversation_leaves_no_trace_and_its_ids_are_indexed_afresh() {
    let (folder, store, kept) = fresh();
    say(&store, &kept, "an ordinary day", None);
    let chat = store.create(None, "Second", 2).unwrap().id;
    let item = say(&store, &chat, "zebracrossing", None);
    store.save_result(&chat, item, "long").unwrap();
    assert_eq!(found(&store, "zebra").len(), 1);

    let claim = store.claim(&chat).unwrap();
    assert_eq!(store.delete(&chat, 7), Err(AgentError::ConversationBusy));
    drop(claim);
    store.delete(&chat, 7).unwrap();
    assert!(found(&store, "zebra").is_empty() && store.get(&chat).is_err());
    store.restore(&chat).unwrap();
    assert_eq!(found(&store, "zebra").len(), 1);

    store.delete(&chat, 7).unwrap();
    assert_eq!((store.deleted_by(6).unwrap().len(), store.deleted_by(7).unwrap().len()), (0, 1));
    store.erase(&[chat.clone(), kept.clone()]).unwrap();
    assert!(!folder.path().join("results").join(&chat).exists() && store.restore(&chat).is_err());
    for name in ["berth.db", "berth.db-wal"] {
        let bytes = fs::read(folder.path().join(name)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("acrossing"), "{name}");
    }
    say(&store, &kept, "another day", None);
    assert_eq!(found(&store, "day"), ["another [day]", "an ordinary [day]"]);
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_index_finds_just_what_reading_every_message_finds(
        texts in prop::collection::vec("[ab酒店İß \n，*\"]{0,120}", 20),
        queries in prop::collection::vec("[abAB酒店İ ，*\":(-]{1,6}", 20),
    ) {
        let (_folder, store, chat) = fresh();
        let items: Vec<ItemId> = texts.iter().map(|text| say(&store, &chat, text, None)).collect();
        for text in queries {
            let query = Query::parse(&text).unwrap();
            let read = items.iter().zip(&texts).filter(|(_, text)| query.excerpt(text).is_some());
            let mut indexed: Vec<_> = search(&store, &text, Scope::Everywhere).iter().filter_map(|hit| hit.item).collect();
            indexed.sort_unstable();
            prop_assert_eq!(indexed, read.map(|(item, _)| *item).collect::<Vec<_>>(), "{}", text);
        }
    }

    #[test]
    fn any_run_of_chinese_characters_is_found(text in "[一-龥]{1,40}", start in 0..40usize, length in 1..6usize) {
        let (_folder, store, chat) = fresh();
        say(&store, &chat, &text, None);
        let word: String = text.chars().skip(start % text.chars().count()).take(length).collect();
        prop_assert_eq!(found(&store, &word).len(), 1);
    }
}

const TEXTS: &[&str] = &[
    "徐州站附近的酒店，有 Wi-Fi。",
    "A hotel\nnear \"ＭＥ\" read_file(İstanbul) 12.5",
    "ホテル “酒 店” AND NEAR(a b)* -x: ΟΔΟΣ",
];

proptest! {
    #![proptest_config(berth_fuzz::seeded())]

    /// SQLite takes any query, and agrees with our own reading. Any of a text's tokens finds it.
    #[test]
    fn fuzz_history_search(text in berth_fuzz::mutated_text(TEXTS), other in berth_fuzz::mutated_text(TEXTS)) {
        let (_folder, store, chat) = fresh();
        let item = say(&store, &chat, &text, None);
        let own: Vec<_> = super::tokens::Tokens::of(&text).map(|token| &text[token]).filter(|token| !token.is_empty()).take(30).collect();
        let pieces = other.split(' ').chain(text.split(' ')).take(20).chain([&other[..], &text[..]]);
        for typed in own.iter().copied().chain(pieces) {
            let Ok(query) = Query::parse(typed) else { continue };
            let is_found = search(&store, typed, Scope::Everywhere).iter().any(|hit| hit.item == Some(item));
            let excerpt = query.excerpt(&text);
            prop_assert_eq!(is_found, excerpt.is_some(), "{}", typed);
            prop_assert!(is_found || !own.contains(&typed), "{}", typed);
            prop_assert!(excerpt.is_none_or(|parts| parts.iter().any(|part| part.matched)), "{}", typed);
        }
    }
}
