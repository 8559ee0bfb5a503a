use berth_toolbox::{Document, SearchIndex, server_blurb};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::seeded;

const TOOLS: [(&str, &str, &str); 9] = [
    ("files", "remove_item", "Removes a directory and all that is in it."),
    ("files", "list_item", "Lists an item. To remove an item, remove it with the remove item tool."),
    ("sky", "getForecast", "Weather for a city."),
    ("amap", "around", "搜索附近的酒店和餐厅"),
    ("zoo", "lookup", "查询熊猫的饲养记录"),
    ("GitHub", "open-pr", "Proposes a branch for merging."),
    ("office", "print", "Turns slides into a PDF."),
    ("storage", "exec", "Runs a statement on the database."),
    ("shop", "track", ""),
];

fn index(tools: &[(&str, &str, &str)]) -> SearchIndex {
    let parcel = json!({ "properties": { "items": { "items": { "properties": { "parcelNumber": {} } } } } });
    SearchIndex::new(tools.iter().map(|&(server, name, description)| Document {
        server,
        name,
        description,
        schema: if name == "track" { &parcel } else { &Value::Null },
    }))
}

#[test]
fn the_right_tool_comes_first() {
    let index = index(&TOOLS);
    for (query, name) in [
        ("forecasts", "getForecast"),
        ("delete the folder", "remove_item"),
        ("list with remove_item", "remove_item"),
        ("find hotels nearby", "around"),
        ("明天北京的天气怎么样？", "getForecast"),
        ("数据库", "exec"),
        ("熊猫", "lookup"),
        ("github", "open-pr"),
        ("转成ＰＤＦ", "print"),
        ("PDFs", "print"),
        ("where is my parcel", "track"),
    ] {
        assert_eq!(index.search(query, 1).first().map(|&at| TOOLS[at].1), Some(name), "{query}");
    }
}

#[test]
fn sharing_a_language_does_not_beat_sharing_a_meaning() {
    let tools = [("a", "wipe", "删除文件内容"), ("b", "cat", "Read the contents of a file")];
    assert_eq!(index(&[&tools[..], &TOOLS].concat()).search("读取文件内容", 2), [1, 0]);
}

#[test]
fn what_a_server_is_about_decides_between_like_tools() {
    let tools = [("a", "save", ""), ("a", "crop", "A photo"), ("b", "save", ""), ("b", "add", "A slide")];
    let found = index(&tools).search("save the slides", 4);
    assert_eq!(found.iter().find(|&&at| tools[at].1 == "save"), Some(&2));
}

#[test]
fn nothing_in_common_finds_nothing() {
    for query in ["", "the of a", "zebra", "？"] {
        assert_eq!(index(&TOOLS).search(query, 5), [0; 0], "{query}");
    }
    assert_eq!(index(&[]).search("weather", 5), [0; 0]);
}

#[test]
fn a_blurb_has_the_shared_words_and_no_tool_names() {
    let blurb = server_blurb([
        "Get the rows of a worksheet in a workbook. Call open_workbook first.",
        "Deletes worksheets, unlike clearSheet or clear-cells.\n\nArgs: zebra",
    ]);
    assert_eq!(blurb, "worksheet, rows, workbook, deletes, unlike");
    assert_eq!(server_blurb(["搜索附近的酒店", "查询酒店的价格"]), "hotel, search, nearby, price");
    assert_eq!(server_blurb([""]), "");
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_tool_is_found_by_its_name(name in "[a-zA-Z][a-zA-Z0-9_.-]{0,20}", description in "\\PC{0,60}") {
        let tools = [&TOOLS[..], &[("new", &name, &description)]].concat();
        let found = index(&tools).search(&name, 3);
        prop_assert!(tools[found[0]].1.eq_ignore_ascii_case(&name));
        prop_assert!(found.len() <= 3);
    }

    #[test]
    fn each_word_of_a_name_counts_in_any_style(words in prop::collection::vec("x[a-z]{2,7}", 1..5), style in 0..5_usize) {
        let capitalised = |word: &String| word[..1].to_uppercase() + &word[1..];
        let name = match style {
            0 => words.iter().map(capitalised).collect(),
            1 => words.join("_").to_uppercase(),
            _ => words.join(["_", "-", "."][style - 2]),
        };
        let index = index(&[TOOLS[0], ("new", &name, "")]);
        for word in &words {
            prop_assert!(index.search(word, 2).contains(&1), "{}", word);
        }
    }

    #[test]
    fn a_word_is_found_in_any_surroundings(
        before in "\\PC{0,20}", chinese in "[一-鿿]{2,4}", english in "x[a-z]{2,7}", after in "[一-鿿]\\PC{0,20}",
    ) {
        let index = index(&[("", "", &format!("{before}{chinese}{english}{after}"))]);
        prop_assert_eq!(index.search(&chinese, 1), [0]);
        prop_assert_eq!(index.search(&english, 1), [0]);
    }

    #[test]
    fn a_blurb_is_always_short(descriptions in prop::collection::vec("\\PC{0,300}|[a-z 酒店熊]{0,300}", 0..4)) {
        prop_assert!(server_blurb(descriptions.iter().map(String::as_str)).len() <= 90);
    }
}
