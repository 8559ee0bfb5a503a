use std::fs;

use berth_protocol::{AgentError, Effect, ItemBody, ItemId, Rule};
use tempfile::TempDir;

use crate::{Entry, NewItem, Scope, Store};

fn open(folder: &TempDir) -> crate::Result<Store> {
    Store::open(&folder.path().join("berth.db"))
}

pub(crate) fn fresh() -> (TempDir, Store, String) {
    let folder = TempDir::new().unwrap();
    let store = open(&folder).unwrap();
    let chat = store.create(Some("/shop"), "First", 1).unwrap().id;
    (folder, store, chat)
}

pub(crate) fn say(store: &Store, chat: &str, text: &str, covers_to: Option<ItemId>) -> ItemId {
    let body = ItemBody::User { text: text.into(), attachments: Vec::new() };
    let entry = Entry { body: Some(&body), message: Some(format!("{text:?}")), detail: None };
    store.append(chat, "turn", 5, &[NewItem { entry, covers_to }]).unwrap()[0]
}

fn history(store: &Store, chat: &str) -> Vec<String> {
    store.history(chat).unwrap().into_iter().map(|stored| stored.message).collect()
}

#[test]
fn conversations_are_listed_by_project_with_the_latest_change_first() {
    let (folder, store, first) = fresh();
    let second = store.create(Some("/shop"), "Second", 2).unwrap().id;
    let loose = store.create(None, "Loose", 3).unwrap();
    say(&store, &first, "hello", None);
    drop(store);
    let store = open(&folder).unwrap();
    let ids: Vec<_> =
        store.list(Scope::Project(Some("/shop"))).unwrap().into_iter().map(|summary| summary.id).collect();
    assert_eq!(ids, [first, second]);
    assert_eq!(store.list(Scope::Project(None)).unwrap(), [loose]);
    assert_eq!(store.get("x"), Err(AgentError::NoSuchConversation { id: "x".into() }));
}

#[test]
fn pages_leave_out_what_only_the_model_sees() {
    let (_folder, store, chat) = fresh();
    let first = say(&store, &chat, "a", None);
    let entry = Entry { message: Some("\"note\"".into()), ..Entry::default() };
    store.append(&chat, "turn", 5, &[NewItem { entry, covers_to: None }]).unwrap();
    let rest = [say(&store, &chat, "b", None), say(&store, &chat, "c", None)];
    let ids = |before| {
        let page = store.page(&chat, before, 2).unwrap();
        (page.items.iter().map(|item| item.id).collect::<Vec<_>>(), page.has_earlier)
    };
    assert_eq!(ids(None), (rest.to_vec(), true));
    assert_eq!(ids(Some(rest[0])), (vec![first], false));
    assert_eq!(history(&store, &chat), ["a", "note", "b", "c"]);
}

#[test]
fn history_starts_at_the_latest_summary() {
    let (_folder, store, chat) = fresh();
    let [a, b, _] = ["a", "b", "c"].map(|text| say(&store, &chat, text, None));
    say(&store, &chat, "summary of a", Some(a));
    assert_eq!(history(&store, &chat), ["summary of a", "b", "c"]);
    say(&store, &chat, "summary of a and b", Some(b));
    say(&store, &chat, "d", None);
    assert_eq!(history(&store, &chat), ["summary of a and b", "c", "d"]);
    assert_eq!(store.page(&chat, None, 10).unwrap().items.len(), 6);
}

#[test]
fn a_conversation_has_one_claim_at_a_time() {
    let (folder, store, chat) = fresh();
    let other = open(&folder).unwrap();
    let claim = store.claim(&chat).unwrap();
    assert_eq!(other.claim(&chat).err(), Some(AgentError::ConversationBusy));
    drop(claim);
    drop(other.claim(&chat).unwrap());
    assert_eq!(fs::read_dir(folder.path().join("running")).unwrap().count(), 0);
}

#[test]
fn several_openers_can_make_and_write_one_database_at_once() {
    let folder = TempDir::new().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let store = open(&folder).unwrap();
                let chat = store.create(None, "Chat", 1).unwrap().id;
                let _claim = store.claim(&chat).unwrap();
                for _ in 0..20 {
                    say(&store, &chat, "hello", None);
                }
                assert_eq!(history(&store, &chat).len(), 20);
            });
        }
    });
    assert_eq!(open(&folder).unwrap().list(Scope::Project(None)).unwrap().len(), 8);
}

#[test]
fn a_newer_database_is_refused_and_left_alone() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("berth.db");
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let newer = fs::read(&path).unwrap();
    assert!(matches!(open(&folder), Err(AgentError::HistoryTooNew { .. })));
    assert_eq!(fs::read(&path).unwrap(), newer);
}

#[test]
fn rules_reach_only_their_project_and_chat() {
    let (_folder, store, chat) = fresh();
    let add = |project: Option<&str>, conversation: Option<&str>| {
        let rule = Rule {
            id: 0,
            effect: Effect::Deny,
            server: None,
            tool: None,
            fingerprint: None,
            project: project.map(Into::into),
            conversation: conversation.map(Into::into),
            condition: None,
            max_per_turn: None,
        };
        store.add_rule(rule).unwrap()
    };
    let all = [add(None, None), add(Some("/shop"), None), add(Some("/shop"), Some(&chat))];
    assert_eq!(add(None, None), all[0]);
    assert_eq!(store.rules_for(Some("/shop"), &chat).unwrap(), all);
    assert_eq!(store.rules_for(Some("/shop"), "other").unwrap(), all[..2]);
    assert_eq!(store.rules_for(None, "other").unwrap(), all[..1]);
    store.remove_rule(all[0].id).unwrap();
    assert_eq!(store.rules().unwrap(), all[1..]);
}

#[test]
fn state_and_recent_projects_are_kept() {
    let (_folder, store, _) = fresh();
    store.set_state("model", Some("a:b")).unwrap();
    assert_eq!(store.get_state("model").unwrap().as_deref(), Some("a:b"));
    store.set_state("model", None).unwrap();
    assert_eq!(store.get_state("model").unwrap(), None);
    for (time, folder) in (1..).zip(["/a", "/b", "/c", "/a"]) {
        store.touch_project(folder, time).unwrap();
    }
    assert_eq!(store.recent_projects(2).unwrap(), ["/a", "/c"]);
}

#[test]
fn a_result_belongs_to_its_conversation() {
    let (_folder, store, chat) = fresh();
    let other = store.create(None, "Other", 1).unwrap().id;
    store.save_result(&chat, 7, "酒店").unwrap();
    assert_eq!(store.result(&chat, 7).unwrap().as_deref(), Some("酒店"));
    assert_eq!(store.result(&other, 7).unwrap(), None);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_files() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, store, chat) = fresh();
    store.save_result(&chat, 7, "text").unwrap();
    for name in ["berth.db", "berth.db-wal", "berth.db-shm", &format!("results/{chat}/7.txt")] {
        assert_eq!(
            fs::metadata(folder.path().join(name)).unwrap().permissions().mode() & 0o777,
            0o600,
            "{name}"
        );
    }
}
