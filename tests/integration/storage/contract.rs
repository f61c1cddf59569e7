//! What every backend does alike.

use futures_util::future::join_all;
use linnet_store::backend::{
    Attributes, Change, Condition, FailedCondition, Item, Key, Predicate, Query, Read, SortKeys,
    Table, Value,
};
use linnet_store::{Backend, Write};
use serde_json::json;

use super::empty_backend;
use crate::support::{Platform, all_items, apply, on_both_platforms};

const TABLE: Table = Table::Links;

fn key(sort: &str) -> Key {
    Key::new("p", sort)
}

fn item(sort: &str, fields: serde_json::Value) -> Item {
    Item::new(key(sort), &fields).unwrap()
}

fn put(sort: &str, fields: serde_json::Value) -> Change {
    Change::put(item(sort, fields))
}

async fn write(backend: &dyn Backend, changes: impl IntoIterator<Item = Change>) {
    assert_eq!(backend.commit(TABLE, changes.into_iter().collect()).await.unwrap(), None);
}

async fn read(backend: &dyn Backend, sort: &str) -> Option<Item> {
    backend.get(TABLE, key(sort), Read::Consistent).await.unwrap()
}

/// The sort keys of every page.
async fn sort_keys(
    backend: &dyn Backend,
    sort_keys: SortKeys<'_>,
    limit: usize,
    backwards: bool,
) -> Vec<String> {
    let mut found = Vec::new();
    let mut cursor = None;
    loop {
        let after = cursor.as_deref();
        let query =
            Query { partition: "p", sort_keys, after, limit, backwards, read: Read::Consistent };
        let page = backend.query(TABLE, query).await.unwrap();
        assert!(page.items.len() <= limit);
        found.extend(page.items.into_iter().map(|item| item.key.sort));
        let Some(next) = page.next else { return found };
        cursor = Some(next.0);
    }
}

#[apply(on_both_platforms)]
async fn every_kind_of_value_comes_back_from_its_own_table_alone(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let map = Value::Map(vec![("地図".into(), Value::Array(vec![true.into(), Value::Nil]))]);
    let values =
        [u64::MAX.into(), i64::MIN.into(), "".into(), "a\0b".into(), vec![0_u8, 255].into(), map];
    let attributes: Attributes =
        values.into_iter().enumerate().map(|(at, value)| (format!("a{at}"), value)).collect();
    let stored = Item { format: 7, ..Item::new(key("地図"), &attributes).unwrap() };
    write(&*backend, [Change::Put(stored.clone(), Condition::Absent)]).await;
    assert_eq!(read(&*backend, "地図").await, Some(stored));
    assert_eq!(backend.get(Table::Summaries, key("地図"), Read::Consistent).await.unwrap(), None);
}

#[apply(on_both_platforms)]
async fn many_items_are_read_at_once_and_all_are_scanned(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    for first in (0..1_100).step_by(100) {
        write(&*backend, (first..first + 100).map(|number| put(&number.to_string(), json!({}))))
            .await;
    }
    let keys = (950..1_200).map(|number| key(&number.to_string())).collect();
    assert_eq!(backend.get_many(TABLE, keys, Read::Consistent).await.unwrap().len(), 150);
    assert_eq!(backend.get_many(TABLE, [].into(), Read::Consistent).await.unwrap(), []);
    assert_eq!(all_items(&*backend, TABLE).await.len(), 1_100);
}

#[apply(on_both_platforms)]
async fn each_condition_holds_or_fails_for_each_kind_of_change(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    // Whether it holds for an item with `n` at 5 and `text` at "10", and for no item.
    let cases: [(fn() -> Condition, _); 15] = [
        (|| Condition::Always, [true, true]),
        (|| Condition::Absent, [false, true]),
        (|| Condition::All(vec![]), [true, false]),
        (
            || Condition::All(vec![Predicate::Equals("n", 5.into()), Predicate::Below("n", 6)]),
            [true, false],
        ),
        (
            || Condition::All(vec![Predicate::Above("n", 4), Predicate::Above("n", 5)]),
            [false, false],
        ),
        (|| Condition::All(vec![Predicate::Equals("n", "5".into())]), [false, false]),
        (|| Condition::All(vec![Predicate::Below("other", 9)]), [false, false]),
        (|| Condition::All(vec![Predicate::Lacks("other")]), [true, false]),
        (|| Condition::AbsentOr(Predicate::Lacks("n")), [false, true]),
        (|| Condition::AbsentOr(Predicate::Before("other", "9".into())), [false, true]),
        (|| Condition::AbsentOr(Predicate::Before("text", "5".into())), [true, true]),
        (|| Condition::AbsentOr(Predicate::Before("text", "10".into())), [false, true]),
        (|| Condition::AbsentOr(Predicate::Below("n", 5)), [false, true]),
        (|| Condition::AbsentOr(Predicate::Below("other", 5)), [false, true]),
        (|| Condition::AbsentOr(Predicate::Above("n", -1)), [true, true]),
    ];
    let changes: [fn(Condition) -> Change; 4] = [
        |condition| Change::Put(item("a", json!({"n": 9})), condition),
        |condition| Change::Set(item("a", json!({"n": 9})), condition),
        |condition| Change::increment(Item::empty(key("a")), "n", condition),
        |condition| Change::Delete(key("a"), condition),
    ];
    for (case, (condition, outcomes)) in cases.into_iter().enumerate() {
        for (before, holds) in
            [Some(item("a", json!({"n": 5, "text": "10"}))), None].into_iter().zip(outcomes)
        {
            for change in changes {
                let reset = before.clone().map(Change::put);
                write(&*backend, [reset.unwrap_or(Change::delete(key("a")))]).await;
                let failed = backend.commit(TABLE, vec![change(condition())]).await.unwrap();
                let expected =
                    (!holds).then(|| FailedCondition { change: 0, found: before.clone() });
                assert_eq!(failed, expected, "case {case}");
                assert!(holds || read(&*backend, "a").await == before, "case {case}");
            }
        }
    }
}

#[apply(on_both_platforms)]
async fn a_check_changes_nothing_and_decides_its_commit(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    write(&*backend, [put("there", json!({"n": 1}))]).await;
    let before = all_items(&*backend, TABLE).await;
    let beside_a_put =
        |check| vec![put("new", json!({})), Change::Check(key(check), Condition::Absent)];

    let failed = backend.commit(TABLE, beside_a_put("there")).await.unwrap();
    assert_eq!(failed, Some(FailedCondition { change: 1, found: before.first().cloned() }));
    assert_eq!(all_items(&*backend, TABLE).await, before);

    write(&*backend, beside_a_put("missing")).await;
    assert!(read(&*backend, "new").await.is_some() && read(&*backend, "missing").await.is_none());
}

#[apply(on_both_platforms)]
async fn a_set_and_an_increment_keep_the_other_attributes(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    write(&*backend, [put("old", json!({"n": 1, "kept": "a", "set": "a"}))]).await;
    for sort in ["old", "new"] {
        write(&*backend, [Change::increment(Item::empty(key(sort)), "n", Condition::Always)]).await;
        write(&*backend, [Change::Set(item(sort, json!({"set": "b"})), Condition::Always)]).await;
    }
    assert_eq!(
        read(&*backend, "old").await,
        Some(item("old", json!({"n": 2, "kept": "a", "set": "b"})))
    );
    assert_eq!(read(&*backend, "new").await, Some(item("new", json!({"n": 1, "set": "b"}))));
}

#[apply(on_both_platforms)]
async fn a_commit_is_made_whole_or_not_at_all(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    write(&*backend, [put("taken", json!({"n": 1})), put("old", json!({}))]).await;
    let before = all_items(&*backend, TABLE).await;
    let changes = |condition| {
        let last = Change::Put(item("taken", json!({"n": 2})), condition);
        vec![put("new", json!({})), Change::delete(key("old")), last]
    };
    let failed = backend.commit(TABLE, changes(Condition::Absent)).await.unwrap();
    assert_eq!(failed, Some(FailedCondition { change: 2, found: Some(before[1].clone()) }));
    assert_eq!(all_items(&*backend, TABLE).await, before);
    write(&*backend, changes(Condition::Always)).await;
    assert_eq!(
        all_items(&*backend, TABLE).await,
        [item("new", json!({})), item("taken", json!({"n": 2}))]
    );
}

#[apply(on_both_platforms)]
async fn concurrent_commits_each_see_the_ones_before(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let take = || {
        vec![Change::increment(
            Item::empty(key("a")),
            "n",
            Condition::AbsentOr(Predicate::Below("n", 30)),
        )]
    };
    let outcomes = join_all((0..100).map(|_| backend.commit(TABLE, take()))).await;
    assert_eq!(outcomes.into_iter().filter(|failed| matches!(failed, Ok(None))).count(), 30);
}

#[apply(on_both_platforms)]
async fn a_query_goes_by_bytes_in_either_direction_with_pages_of_any_size(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    // In UTF-16, the last two would change places.
    let all = ["B", "a", "a#1", "a#10", "a#2", "a$", "é", "～", "😀"];
    write(&*backend, all.map(|sort| put(sort, json!({})))).await;
    write(&*backend, [Change::put(Item::new(Key::new("p2", "a#3"), &json!({})).unwrap())]).await;
    for (range, expected) in [
        (SortKeys::All, &all[..]),
        (SortKeys::Prefix("a#"), &all[2..5]),
        (SortKeys::Prefix("z"), &[]),
        (SortKeys::Between("a", "a#2"), &all[1..5]),
    ] {
        for limit in [1, 3, usize::MAX] {
            assert_eq!(sort_keys(&*backend, range, limit, false).await, expected);
            assert!(sort_keys(&*backend, range, limit, true).await.iter().rev().eq(expected));
        }
    }
}

#[apply(on_both_platforms)]
async fn the_listing_follows_its_items(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let listed = |sort, list, position| put(sort, json!({"list_pk": list, "list_sk": position}));
    let positions = [("a", "4"), ("b", "1"), ("c", "3"), ("d", "2"), ("e", "5"), ("f", "9")];
    write(&*backend, positions.map(|(sort, position)| listed(sort, "list", position))).await;
    write(&*backend, [put("c", json!({})), listed("e", "other", "5")]).await;

    let mut found = Vec::new();
    let mut before = Some("9".to_owned());
    while let Some(position) = before {
        let page = backend.query_listing("list", &position, 2).await.unwrap();
        found.extend(page.items.into_iter().map(|item| item.key.sort));
        before = page.next.map(|next| next.0);
    }
    assert_eq!(found, ["a", "d", "b"]);
}

#[apply(on_both_platforms)]
async fn what_dynamodb_would_refuse_is_refused(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let of_size = |sort, kilobytes: usize| put(sort, json!({"text": "a".repeat(kilobytes * 1024)}));
    let many = |count: u32| (0..count).map(|number| put(&number.to_string(), json!({}))).collect();
    for changes in [
        vec![of_size("a", 401)],
        many(101),
        vec![put("a", json!({})), put("a", json!({}))],
        vec![put("", json!({}))],
        vec![put(&"a".repeat(1_025), json!({}))],
    ] {
        assert!(backend.commit(TABLE, changes).await.is_err());
    }
    assert_eq!(all_items(&*backend, TABLE).await, []);
    write(&*backend, [of_size("a", 380), put(&"a".repeat(1_024), json!({}))]).await;
    write(&*backend, many(100)).await;
}

#[apply(on_both_platforms)]
async fn changes_that_are_each_made_by_themselves_fail_by_themselves(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    write(&*backend, [put("b", json!({"n": 1}))]).await;
    let puts = ["a", "b", "c"].map(|sort| Change::Put(item(sort, json!({})), Condition::Absent));
    let outcomes = backend.commit_each(TABLE, puts.into()).await.unwrap();
    assert_eq!(outcomes, [Write::Done, Write::Lost, Write::Done]);
    assert_eq!(sort_keys(&*backend, SortKeys::All, 9, false).await, ["a", "b", "c"]);
    assert_eq!(read(&*backend, "b").await, Some(item("b", json!({"n": 1}))));
    assert_eq!(backend.commit_each(TABLE, Vec::new()).await.unwrap(), []);
}
