//! The store's conditions and formats.

use std::collections::{BTreeSet, HashSet};

use jiff::civil::date;
use linnet_domain::{
    AbuseReport, Action, Actor, ApiKey, AuditEntry, BrandedDomain, Day, Dimension, Domain,
    DomainState, Host, KeyId, Link, LinkChange, LinkId, LinkKey, Order, Period, Reason, Retention,
    Role, Rule, Secret, Sequence, ShardId, StreamId, Subject, Summary, SummaryKey, Tally, Target,
    Title, Variant, Workspace,
};
use linnet_store::backend::{Change, Item, Key, Read, Table, When};
use linnet_store::{
    Allowance, Inserted, Limited, Notices, Owner, RequestName, Store, StoreError, SummaryWrite,
    Write,
};
use strum::VariantArray;

use super::empty_backend;
use crate::support::{Home, all_items, apply, in_both_homes};

fn link(domain: Domain) -> Link {
    let (key, target) = (
        LinkKey { domain, code: "地図".parse().unwrap() },
        Target::from_stored("https://example.com/"),
    );
    Link::new(key, target, "2030-01-01T00:00:00.123Z".parse().unwrap(), &mut rand::rng())
}

fn entry() -> AuditEntry {
    AuditEntry {
        at: link(Domain::Default).created_at,
        workspace: None,
        actor: Actor::root(),
        actor_name: None,
        action: Action::Unknown("test.ran".to_owned()),
        subject: "anything".to_owned(),
        detail: None,
    }
}

async fn disable(store: &Store, read: &Link) -> Write {
    let disabled = Link { disabled: true, ..read.clone() };
    let change = LinkChange::between(read, &disabled, read.created_at, None).unwrap();
    store.update_link(&disabled, &change, &Notices::default()).await.unwrap()
}

async fn save(store: &Store, key: &SummaryKey, summary: Summary) -> Write {
    store.save_summary(SummaryWrite::new(key, summary).unwrap()).await.unwrap()
}

fn summary_key(link: &LinkId, period: Period, shard: u64) -> SummaryKey {
    SummaryKey { subject: Subject::Link(link.clone()), period, shard: ShardId(shard) }
}

#[apply(in_both_homes)]
async fn links_come_back_whole_and_apart_by_domain(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend);
    let mut full = Link {
        workspace: Some(Workspace::default()),
        created_by: Some(Actor::root()),
        manage_token: Some(Secret::offered("token").hash()),
        disabled: true,
        blocked: true,
        permanent: true,
        forward_query: true,
        editable: true,
        imported_clicks: Some(0),
        external_id: "sms-1".parse().ok(),
        starts_at: "2030-06-01T00:00:00Z".parse().ok(),
        rules: vec![Rule {
            countries: vec!["DE".parse().unwrap()],
            devices: vec!["ios".parse().unwrap()],
            languages: vec![],
            target: link(Domain::Default).target,
        }],
        variants: vec![Variant {
            name: "a".parse().unwrap(),
            target: link(Domain::Default).target,
            weight: 7,
        }],
        title: Title::parse("Menu").unwrap(),
        tags: vec!["print".parse().unwrap()],
        ..link(Domain::Branded("go.example".parse().unwrap()))
    };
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

#[apply(in_both_homes)]
async fn the_first_put_wins_and_recognises_itself(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend);
    let (first, second) = (link(Domain::Default), link(Domain::Default));
    assert_eq!(store.insert_link(&first, &[], &Notices::default()).await.unwrap(), Inserted::Done);
    assert_eq!(
        store.insert_link(&second, &[], &Notices::default()).await.unwrap(),
        Inserted::CodeTaken
    );
    assert_eq!(store.insert_link(&first, &[], &Notices::default()).await.unwrap(), Inserted::Done);
    assert_eq!(store.link(&first.key).await.unwrap(), Some(first));
}

#[apply(in_both_homes)]
async fn a_change_from_an_old_revision_is_lost(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend);
    let read = link(Domain::Default);
    assert_eq!(disable(&store, &read).await, Write::Lost);
    assert_eq!(store.insert_link(&read, &[], &Notices::default()).await.unwrap(), Inserted::Done);
    assert_eq!(disable(&store, &read).await, Write::Done);
    assert_eq!(disable(&store, &read).await, Write::Lost);
    assert!(store.link(&read.key).await.unwrap().unwrap().disabled);
    assert_eq!(store.history(&read.id, Order::OldestFirst, 10, None).await.unwrap().items.len(), 1);
    store.erase_copies(&[&read]).await.unwrap();
    assert_eq!(store.history(&read.id, Order::OldestFirst, 10, None).await.unwrap().items, []);
}

#[apply(in_both_homes)]
async fn an_erasure_does_not_write_over_a_block_that_it_has_not_seen(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let (store, read) = (Store::new(backend), link(Domain::Default));
    assert_eq!(store.insert_link(&read, &[], &Notices::default()).await.unwrap(), Inserted::Done);
    let blocked = Link { blocked: true, ..read.clone() };
    let change = LinkChange::between(&read, &blocked, read.created_at, None).unwrap();
    assert_eq!(
        store.update_link(&blocked, &change, &Notices::default()).await.unwrap(),
        Write::Done
    );

    assert_eq!(store.erase_link(&read, &Notices::default()).await.unwrap(), Write::Lost);
    let current = store.link(&read.key).await.unwrap().unwrap();
    assert_eq!(store.erase_link(&current, &Notices::default()).await.unwrap(), Write::Done);
    assert!(store.link(&read.key).await.unwrap().is_some_and(|link| link.erased && link.blocked));
}

#[apply(in_both_homes)]
async fn an_item_of_a_newer_format_is_an_error_not_a_missing_link(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend.clone());
    let item = Item::new(Key::new("link#@#地図", "link"), &serde_json::json!({})).unwrap();
    let put = Change::Put(Item { format: 99, ..item }, When::Always);
    backend.commit(Table::Links, vec![put]).await.unwrap();
    assert!(matches!(
        store.link(&link(Domain::Default).key).await,
        Err(StoreError::NewerFormat(99))
    ));
}

#[apply(in_both_homes)]
async fn a_summary_is_saved_only_over_the_one_that_was_read(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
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
            .map(|&each| (each, [(format!("{each:?}.example"), tally.clone())].into()))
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

#[apply(in_both_homes)]
async fn reads_cover_every_shard_of_their_own_period_and_link(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend);
    let (mine, other) = (link(Domain::Default).id, link(Domain::Default).id);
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

#[apply(in_both_homes)]
async fn a_workspaces_shards_are_spread_over_partitions_and_all_read(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend.clone());
    let (day, subject) = (date(2030, 1, 1), Subject::Workspace(Workspace::default()));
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

#[apply(in_both_homes)]
async fn a_key_is_the_same_in_every_copy_and_in_its_workspaces_list(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend);
    let mut key = ApiKey {
        id: KeyId::random(&mut rand::rng()),
        workspace: "shop".parse().unwrap(),
        role: Role::Write,
        name: None,
        hash: Secret::offered("key").hash(),
        created_at: link(Domain::Default).created_at,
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

#[apply(in_both_homes)]
async fn of_two_claims_only_the_first_to_be_verified_takes_the_host(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend);
    let (host, now): (Host, _) = ("go.example".parse().unwrap(), link(Domain::Default).created_at);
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

#[apply(in_both_homes)]
async fn the_denylist_spans_transactions_and_batches(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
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

#[apply(in_both_homes)]
async fn an_allowance_is_spent_and_renewed(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend);
    let (key, now) = (Actor::root(), link(Domain::Default).created_at);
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

#[apply(in_both_homes)]
async fn an_abuse_report_comes_back_whole_until_it_is_deleted(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend);
    let link = link(Domain::Default);
    let reason = Reason::parse("spam", link.created_at).unwrap();
    let report = AbuseReport::new(&link, reason, &mut rand::rng());
    assert_eq!(store.add_abuse_report(&report).await.unwrap(), Write::Done);
    let stored = AbuseReport { revision: 1, ..report.clone() };
    assert_eq!(store.abuse_reports(None).await.unwrap().items, [stored]);
    for (revision, outcome) in [(2, Write::Lost), (1, Write::Done)] {
        assert_eq!(store.delete_abuse_report(&report.id, Some(revision)).await.unwrap(), outcome);
    }
    assert_eq!(store.abuse_reports(None).await.unwrap().items, []);
}

#[apply(in_both_homes)]
async fn a_link_and_its_receipt_are_written_together_or_not_at_all(home: Home) {
    let (backend, _folder) = empty_backend(home).await;
    let store = Store::new(backend);
    let (workspace, fingerprint) = (Workspace::default(), Secret::offered("body").hash());
    let name = |key| [(RequestName::Idempotency(&workspace, key), fingerprint)];
    let (first, elsewhere) =
        (link(Domain::Default), link(Domain::Branded("go.example".parse().unwrap())));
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
        store.receipt(name("one")[0].0, first.stored_at).await.unwrap().unwrap().link_id,
        first.id
    );
    assert!(store.receipt(name("two")[0].0, first.stored_at).await.unwrap().is_none());
    assert_eq!(store.links_before(&Owner::Nobody, None, 10).await.unwrap().items, [first]);
}
