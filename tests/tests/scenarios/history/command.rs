//! `berth history`.

use super::{each, history, user_with_parrot};

#[tokio::test]
async fn the_command_lists_searches_and_exports_what_resume_goes_on_with() {
    let (mut user, model) = user_with_parrot().await;
    assert!(history(&user, &["list"]).await.is_empty());
    let other = user.add_project("other");
    user.run(&["-n", "徐州站附近的酒店"]).await.success();
    user.run(&["-n", "Hotels, with the code swordfish99"]).await.success();
    user.run(&[other.to_str().unwrap(), "-n", "另一家酒店"]).await.success();

    let listed = history(&user, &["list"]).await;
    assert_eq!(each(&listed, "title"), ["Hotels, with the code swordfish99", "徐州站附近的酒店"]);
    assert_eq!(history(&user, &["list", "--all"]).await.len(), 3);
    let [english, chinese] = each(&listed, "id")[..] else { panic!("{listed:?}") };

    let hits = history(&user, &["search", "酒店"]).await;
    assert_eq!(
        each(&hits, "excerpt"),
        ["徐州站附近的酒店", "You said: 徐州站附近的酒店", "徐州站附近的酒店"]
    );
    assert_eq!(each(&hits, "conversation"), [chinese; 3]);
    assert!(hits[0]["item"].is_null() && hits[1]["item"].is_i64(), "the title comes first");
    assert_eq!(history(&user, &["search", "酒店", "--all"]).await.len(), 6);
    assert_eq!(history(&user, &["search", "酒店", "--limit", "2"]).await.len(), 2);
    assert!(user.run(&["history", "search", "said", "HOTEL"]).await.success().stdout.starts_with(english));

    user.run(&["-n", "便宜的", "-r", chinese]).await.success();
    assert!(model.request(3).await.contains("徐州站"));
    assert!(user.run(&["history", "list"]).await.success().stdout.starts_with(chinese));
    let markdown = user.run(&["history", "export", chinese]).await.success().stdout;
    assert!(
        markdown.starts_with("# `徐州站附近的酒店`") && markdown.contains("You said: 便宜的"),
        "{markdown}"
    );
    let exported = user.run(&["history", "export", chinese, "--json"]).await.success().json();
    assert_eq!(exported["items"][3]["text"], "便宜的");

    // A value that has since become a secret is neither shown nor found.
    assert_eq!(history(&user, &["search", "swordfish"]).await.len(), 3);
    user.set_env("SCRIPTED_API_KEY", "swordfish99");
    assert!(history(&user, &["search", "swordfish"]).await.is_empty());
    for arguments in
        [&["history", "list"][..], &["history", "search", "code"], &["history", "export", english]]
    {
        let printed = user.run(arguments).await.success().stdout;
        assert!(printed.contains("code ********") && !printed.contains("swordfish"), "{printed}");
    }

    assert!(user.run(&["history", "export", "../nothing"]).await.exits_with(1).stderr.contains("../nothing"));
    assert!(user.run(&["history", "search", &"a".repeat(201)]).await.exits_with(1).stderr.contains("200"));
    user.run(&["history", "search", " "]).await.exits_with(2);
}
