//! A damaged item costs what it held, and stops no counting.

use linnet_runtime::Metric;
use linnet_store::backend::{Attributes, Change, Condition, Item, Table, Value};

use crate::support::{App, Platform, Shard, apply, click_line, get, on_both_platforms};

async fn spoil(app: &App, table: Table, item: &Item, attribute: &str, value: Value) {
    let attributes = Attributes::from([(attribute.to_owned(), value)]);
    let change = Change::Set(Item::new(item.key.clone(), &attributes).unwrap(), Condition::Always);
    app.database.backend().commit(table, vec![change]).await.unwrap();
}

#[apply(on_both_platforms)]
async fn a_damaged_summary_is_set_aside_and_reported_and_the_rest_is_counted(platform: Platform) {
    // A bad sketch costs only the day's unique visitors.
    for (attribute, value, kept) in
        [("clicks", "many".into(), 0), ("visitors", vec![7_u8; 9].into(), 1)]
    {
        let app = App::start(platform).await;
        let id = app.alias("menu").await["id"].as_str().unwrap().to_owned();
        app.alias("other").await;
        app.send(get("/menu")).await;
        app.settle().await.unwrap();
        let summaries = app.items(Table::Summaries).await;
        let is_its_day =
            |item: &&Item| item.key.partition.contains(&id) && item.key.sort != "all#0";
        spoil(&app, Table::Summaries, summaries.iter().find(is_its_day).unwrap(), attribute, value)
            .await;

        for path in ["/menu", "/other", "/menu"] {
            app.send(get(path)).await;
        }
        assert_eq!((app.clicks("menu").await, app.clicks("other").await), (3, 1));
        assert_eq!(app.read("/v1/links/menu/stats").await["clicks"], kept + 2);
        assert_eq!(app.read("/v1/stats").await["clicks"], 4);
        assert_eq!(app.metric(Metric::ItemsDamaged), 1);
        let summaries = app.items(Table::Summaries).await;
        assert!(summaries.iter().any(|item| item.key.partition == format!("damaged#link#{id}")));
    }
}

#[apply(on_both_platforms)]
async fn a_damaged_link_holds_up_no_other_links_clicks(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("broken").await;
    app.alias("menu").await;
    let items = app.items(Table::Links).await;
    let broken = items.iter().find(|item| item.key.partition == "link#@#broken").unwrap();
    spoil(&app, Table::Links, broken, "url", 7.into()).await;
    let lines = ["/broken", "/menu"].map(|path| click_line(path, "2030-01-01T10:00:00Z"));
    app.count(&mut Shard::new("clicks", 0), lines).await;
    assert_eq!((app.clicks("menu").await, app.metric(Metric::ItemsDamaged)), (1, 1));
}
