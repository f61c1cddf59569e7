//! The store's conditions and formats.

use std::collections::{BTreeSet, HashSet};

use jiff::civil::date;
use linnet_domain::{
    AbuseReport, Action, Actor, ApiKey, AuditEntry, BrandedDomain, Day, Dimension, Domain,
    DomainState, Host, KeyId, Link, LinkChange, LinkId, LinkKey, LinkState, Order, Period, Reason,
    Retention, Role, Rule, Secret, Sequence, ShardId, StreamId, Subject, Summary, SummaryKey,
    Tally, Target, Title, Variant, Workspace,
};
use linnet_store::backend::{Change, Item, Key, Read, Table};
use linnet_store::{
    Allowance, Inserted, Limited, Notices, RequestName, Store, StoreError, SummaryWrite, Write,
};
use strum::VariantArray;

use super::empty_backend;
use crate::support::{Platform, all_items, apply, on_both_platforms};

fn link(domain: Domain) -> Link {
    let key = LinkKey { domain, code: "地図".parse().unwrap() };
    let target = Target::from_stored("https://example.com/");
    Link::new(key, target, "2030-01-01T00:00:00.123Z".parse().unwrap(), &mut rand::rng())
}

fn entry() -> AuditEntry {
    AuditEntry {
        at: link(Domain::Default).origin.created_at,
        workspace: None,
        actor: Actor::root(),
        actor_name: None,
        action: Action::Unknown("test.ran".to_owned()),
        subject: "anything".to_owned(),
        detail: None,
    }
}

async fn disable(store: &Store, read: &Link) -> Write {
    let mut disabled = read.clone();
    disabled.state.disabled = true;
    let change = LinkChange::between(read, &disabled, read.origin.created_at, None).unwrap();
    store.update_link(read, &disabled, &change, &Notices::default()).await.unwrap()
}

async fn save(store: &Store, key: &SummaryKey, summary: Summary) -> Write {
    store.save_each(vec![SummaryWrite::new(key, summary).unwrap()]).await.unwrap()[0]
}

fn summary_key(link: &LinkId, period: Period, shard: u64) -> SummaryKey {
    SummaryKey { subject: Subject::Link(link.clone()), period, shard: ShardId(shard) }
}

#[apply(on_both_platforms)]
async fn links_come_back_whole_and_apart_by_domain(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let target = link(Domain::Default).routing.target;
    let mut full = Link {
        workspace: Some(Workspace::default()),
        permanent: true,
        editable: true,
        state: LinkState { disabled: true, blocked: true, ..LinkState::default() },
        ..link(Domain::Branded("go.example".parse().unwrap()))
    };
    full.routing.forward_query = true;
    full.routing.rules = vec![Rule {
        countries: vec!["DE".parse().unwrap()],
        devices: vec!["ios".parse().unwrap()],
        languages: vec![],
        target: target.clone(),
    }];
    full.routing.variants = vec![Variant { name: "a".parse().unwrap(), target, weight: 7 }];
    full.origin.created_by = Some(Actor::root());
    full.origin.manage_token = Some(Secret::offered("token").hash());
    full.origin.imported_clicks = Some(0);
    full.labels.external_id = "sms-1".parse().ok();
    full.labels.title = Title::parse("Menu").unwrap();
    full.labels.tags = vec!["print".parse().unwrap()];
    full.access.starts_at = "2030-06-01T00:00:00Z".parse().ok();
    full.set_expiry("2031-01-01T00:00:00Z".parse().ok(), Retention::EXPIRED_LINKS);
    for link in [link(Domain::Default), full] {
        assert_eq!(store.recent_link(&link.key).await.unwrap(), None);
        assert_eq!(
            store.insert_link(&link, &[], &Notices::default()).await.unwrap(),
            Inserted::Done
        );
        assert_eq!(store.recent_link(&link.key).await.unwrap(), Some(link));
    }
}

#[apply(on_both_platforms)]
async fn the_first_put_wins_and_recognises_itself(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let first = link(Domain::Default);
    let second = link(Domain::Default);
    assert_eq!(store.insert_link(&first, &[], &Notices::default()).await.unwrap(), Inserted::Done);
    assert_eq!(
        store.insert_link(&second, &[], &Notices::default()).await.unwrap(),
        Inserted::CodeTaken
    );
    assert_eq!(store.insert_link(&first, &[], &Notices::default()).await.unwrap(), Inserted::Done);
    assert_eq!(store.link(&first.key).await.unwrap(), Some(first));
}

#[apply(on_both_platforms)]
async fn a_change_from_an_old_revision_is_lost(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let read = link(Domain::Default);
    assert_eq!(disable(&store, &read).await, Write::Lost);
    assert_eq!(store.insert_link(&read, &[], &Notices::default()).await.unwrap(), Inserted::Done);
    assert_eq!(disable(&store, &read).await, Write::Done);
    assert_eq!(disable(&store, &read).await, Write::Lost);
    assert!(store.link(&read.key).await.unwrap().unwrap().state.disabled);
    assert_eq!(store.history(&read.id, Order::OldestFirst, 10, None).await.unwrap().items.len(), 1);
    store.erase_copies(&[&read]).await.unwrap();
    assert_eq!(store.history(&read.id, Order::OldestFirst, 10, None).await.unwrap().items, []);
}

#[apply(on_both_platforms)]
async fn an_erasure_does_not_write_over_a_block_that_it_has_not_seen(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let read = link(Domain::Default);
    assert_eq!(store.insert_link(&read, &[], &Notices::default()).await.unwrap(), Inserted::Done);
    let mut blocked = read.clone();
    blocked.state.blocked = true;
    let change = LinkChange::between(&read, &blocked, read.origin.created_at, None).unwrap();
    assert_eq!(
        store.update_link(&read, &blocked, &change, &Notices::default()).await.unwrap(),
        Write::Done
    );

    assert_eq!(store.erase_link(&read, &Notices::default()).await.unwrap(), Write::Lost);
    let current = store.link(&read.key).await.unwrap().unwrap();
    assert_eq!(store.erase_link(&current, &Notices::default()).await.unwrap(), Write::Done);
    assert!(
        store
            .link(&read.key)
            .await
            .unwrap()
            .is_some_and(|link| link.state.erased && link.state.blocked)
    );
}

#[apply(on_both_platforms)]
async fn an_item_of_a_newer_format_is_an_error_not_a_missing_link(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend.clone());
    let item = Item::new(Key::new("link#@#地図", "link"), &serde_json::json!({})).unwrap();
    let put = Change::put(Item { format: 99, ..item });
    backend.commit(Table::Links, vec![put]).await.unwrap();
    assert!(matches!(
        store.link(&link(Domain::Default).key).await,
        Err(StoreError::NewerFormat(99))
    ));
}

#[apply(on_both_platforms)]
async fn a_summary_is_saved_only_over_the_one_that_was_read(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let key = summary_key(&link(Domain::Default).id, Period::Day(Day::utc(date(2030, 1, 1))), 0);
    for digits in [56, 129] {
        let mut summary =
            store.summaries(&[&key], jiff::Timestamp::UNIX_EPOCH, Read::Consistent).await.unwrap()
                [0]
            .read()
            .unwrap();
        summary.clicks += 2;
        summary.clicks_by_quarter.insert(95, summary.clicks);
        summary.bots_by_quarter.insert(0, 1);
        summary.visitors = vec![0, 255, 7];
        summary.link = Some(link(Domain::Default).key);
        let tally = Tally { clicks: 2, missed: 1, visitors: vec![1] };
        summary.breakdowns = Dimension::VARIANTS
            .iter()
            .map(|&each| (each, [(format!("{each:?}.example").into(), tally.clone())].into()))
            .collect();
        summary
            .marks
            .advance(&StreamId::from_arn("arn"), &Sequence::parse(&"9".repeat(digits)).unwrap());
        assert_eq!(save(&store, &key, summary.clone()).await, Write::Done);
        assert_eq!(save(&store, &key, summary.clone()).await, Write::Lost);
        assert_eq!(
            store.summaries(&[&key], jiff::Timestamp::UNIX_EPOCH, Read::Consistent).await.unwrap()
                [0]
            .read()
            .unwrap(),
            Summary { revision: summary.revision + 1, ..summary }
        );
    }
}

#[apply(on_both_platforms)]
async fn reads_cover_every_shard_of_their_own_period_and_link(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let mine = link(Domain::Default).id;
    let other = link(Domain::Default).id;
    let periods = [1, 2, 3, 4]
        .map(|day| Period::Day(Day::utc(date(2030, 1, day))))
        .into_iter()
        .chain([Period::AllTime]);
    for period in periods {
        for (id, shard, clicks) in [(&mine, 0, 1), (&mine, 12, 10), (&other, 0, 100)] {
            let summary = Summary { clicks, ..Summary::default() };
            assert_eq!(save(&store, &summary_key(id, period, shard), summary).await, Write::Done);
        }
    }
    assert_eq!(store.total_clicks(&mine).await.unwrap(), 11);

    let mut seen = Vec::new();
    let days = date(2030, 1, 2)..=date(2030, 1, 3);
    let take = |day: Day, summary: Summary| {
        seen.push((day.date.day(), summary.clicks));
        Ok::<_, StoreError>(())
    };
    store.each_daily_summary(&Subject::Link(mine), &days, take).await.unwrap();
    assert_eq!(seen, [(2, 1), (2, 10), (3, 1), (3, 10)]);
}

#[apply(on_both_platforms)]
async fn a_workspaces_shards_are_spread_over_partitions_and_all_read(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend.clone());
    let day = date(2030, 1, 1);
    let subject = Subject::Workspace(Workspace::default());
    for shard in 0..20 {
        let key = SummaryKey {
            subject: subject.clone(),
            period: Period::Day(Day::utc(day)),
            shard: ShardId(shard),
        };
        assert_eq!(
            save(&store, &key, Summary { clicks: 1, ..Summary::default() }).await,
            Write::Done
        );
    }
    let items = all_items(&*backend, Table::Summaries).await;
    assert_eq!(items.iter().map(|item| &item.key.partition).collect::<HashSet<_>>().len(), 8);

    let mut clicks = 0;
    let add = |_, summary: Summary| {
        clicks += summary.clicks;
        Ok::<_, StoreError>(())
    };
    store.each_daily_summary(&subject, &(day..=day), add).await.unwrap();
    assert_eq!(clicks, 20);
}

#[apply(on_both_platforms)]
async fn a_key_is_the_same_in_every_copy_and_in_its_workspaces_list(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let mut key = ApiKey {
        id: KeyId::random(&mut rand::rng()),
        workspace: "shop".parse().unwrap(),
        role: Role::Write,
        name: None,
        hash: Secret::offered("key").hash(),
        created_at: link(Domain::Default).origin.created_at,
        created_by: Actor::root(),
        expires_at: None,
        revoked_at: None,
    };
    store.save_api_key(&key, None, &entry()).await.unwrap();
    key.revoked_at = Some(key.created_at);
    store.save_api_key(&key, None, &entry()).await.unwrap();
    for _ in 0..20 {
        assert_eq!(store.api_key(&key.id).await.unwrap().as_ref(), Some(&key));
    }
    assert_eq!(store.api_keys(Some(&"sho".parse().unwrap()), None).await.unwrap().items, []);
    assert_eq!(store.api_keys(Some(&key.workspace), None).await.unwrap().items, [key]);
}

#[apply(on_both_platforms)]
async fn of_two_claims_only_the_first_to_be_verified_takes_the_host(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let host: Host = "go.example".parse().unwrap();
    let now = link(Domain::Default).origin.created_at;
    for (workspace, outcome) in [("first", Write::Done), ("second", Write::Lost)] {
        let claim =
            BrandedDomain::claim(host.clone(), workspace.parse().unwrap(), now, &mut rand::rng());
        assert_eq!(store.save_claim(&claim, &entry()).await.unwrap(), Write::Done);
        let mut claim = store.claim(&claim.workspace, &host).await.unwrap().unwrap();
        claim.activate(now, false);
        assert_eq!(store.save_claim(&claim, &entry()).await.unwrap(), outcome);
    }
    assert_eq!(store.domain(&host).await.unwrap().unwrap().workspace.as_str(), "first");
    let claims = store.claims(None).await.unwrap();
    assert_eq!([claims[0].state, claims[1].state], [DomainState::Active, DomainState::Pending]);
    assert_eq!(store.delete_claim(&claims[1], &entry()).await.unwrap(), Write::Done);
}

#[apply(on_both_platforms)]
async fn the_denylist_spans_transactions_and_batches(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let hosts: BTreeSet<Host> =
        (0..120).map(|number| format!("bad{number}.example").parse().unwrap()).collect();
    store.deny(&hosts, |_| entry()).await.unwrap();
    let screening = store.screen(&hosts).await.unwrap();
    assert!(hosts.iter().all(|host| screening.denial(host).is_some()));
    assert_eq!(store.denied_hosts(None, 250).await.unwrap().items.len(), 120);

    let first = hosts.first().unwrap();
    store.allow(first, &entry()).await.unwrap();
    assert_eq!(
        (store.entries_over(first).await.unwrap().len(), store.denylist_revision().await.unwrap()),
        (0, 3)
    );
}

#[apply(on_both_platforms)]
async fn an_allowance_is_spent_and_renewed(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let key = Actor::root();
    let now = link(Domain::Default).origin.created_at;
    let seconds = jiff::SignedDuration::from_secs;
    let spent = Allowance::Spent { renewed_in: seconds(1) };
    for (after, expected) in
        [(0, Allowance::Granted), (30, Allowance::Granted), (59, spent), (60, Allowance::Granted)]
    {
        assert_eq!(
            store.take_allowance(Limited::KeyWrites(&key), 2, now + seconds(after)).await.unwrap(),
            expected
        );
    }
}

#[apply(on_both_platforms)]
async fn an_abuse_report_comes_back_whole_until_it_is_deleted(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let link = link(Domain::Default);
    let reason = Reason::parse("spam", link.origin.created_at).unwrap();
    let report = AbuseReport::new(&link, reason, &mut rand::rng());
    assert_eq!(store.add_abuse_report(&report).await.unwrap(), Write::Done);
    let stored = AbuseReport { revision: 1, ..report.clone() };
    assert_eq!(store.abuse_reports(None).await.unwrap().items, [stored]);
    for (revision, outcome) in [(2, Write::Lost), (1, Write::Done)] {
        assert_eq!(store.delete_abuse_report(&report.id, Some(revision)).await.unwrap(), outcome);
    }
    assert_eq!(store.abuse_reports(None).await.unwrap().items, []);
}

#[apply(on_both_platforms)]
async fn a_link_and_its_receipt_are_written_together_or_not_at_all(platform: Platform) {
    let (backend, _folder) = empty_backend(platform).await;
    let store = Store::new(backend);
    let workspace = Workspace::default();
    let fingerprint = Secret::offered("body").hash();
    let name = |key| [(RequestName::Idempotency(&workspace, key), fingerprint)];
    let first = link(Domain::Default);
    let elsewhere = link(Domain::Branded("go.example".parse().unwrap()));
    assert_eq!(
        store.insert_link(&first, &name("one"), &Notices::default()).await.unwrap(),
        Inserted::Done
    );
    assert_eq!(
        store.insert_link(&elsewhere, &name("one"), &Notices::default()).await.unwrap(),
        Inserted::NameTaken
    );
    assert_eq!(
        store.insert_link(&link(Domain::Default), &name("two"), &Notices::default()).await.unwrap(),
        Inserted::CodeTaken
    );

    assert_eq!(
        store.receipt(name("one")[0].0, first.origin.stored_at).await.unwrap().unwrap().link_id,
        first.id
    );
    assert!(store.receipt(name("two")[0].0, first.origin.stored_at).await.unwrap().is_none());
    let listed = store.every_link(None, 10).await.unwrap().items;
    assert_eq!(listed.into_iter().map(|link| link.key).collect::<Vec<_>>(), [first.key]);
}
