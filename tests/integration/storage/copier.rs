use linnet_store::backend::{Change, Item, Key, Table, When};
use linnet_store::{Copier, CopyError, CopyProgress};
use serde_json::json;
use tempfile::tempdir;

use crate::support::{Home, all_items, apply, in_both_homes};

#[apply(in_both_homes)]
async fn a_copy_is_whole_though_steps_are_repeated_and_any_difference_is_found(home: Home) {
    let (folder, other) =
        (tempdir().unwrap(), if home == Home::Aws { Home::Machine } else { Home::Aws });
    let from = home.new_database(folder.path()).await.backend();
    let to = other.new_database(folder.path()).await.backend();
    // Of a kind and a format that this release does not know.
    let item = |number: u32, text: &str| {
        let fields = json!({"text": text, "nested": {"list": [number, null]}});
        Item {
            format: 9,
            ..Item::new(Key::new(format!("p{}", number % 7), number.to_string()), &fields).unwrap()
        }
    };
    let put = |number, text| Change::Put(item(number, text), When::Always);
    for (table, hundreds) in [(Table::Links, 12), (Table::Limits, 1)] {
        for first in (0..hundreds).map(|hundred| hundred * 100) {
            from.commit(table, (first..first + 100).map(|number| put(number, "a")).collect())
                .await
                .unwrap();
        }
    }

    let (copier, mut progress) = (Copier { from: &*from, to: &*to }, Some(CopyProgress::START));
    copier.step(CopyProgress::START).await.unwrap();
    assert!(matches!(copier.check().await, Err(CopyError::Differs(Table::Links, _))));
    while let Some(next) = progress {
        progress = copier.step(next).await.unwrap();
    }
    assert_eq!(copier.check().await.unwrap(), 1_300);
    assert_eq!(all_items(&*to, Table::Links).await, all_items(&*from, Table::Links).await);

    to.commit(Table::Limits, vec![put(100, "a")]).await.unwrap();
    assert!(matches!(copier.check().await, Err(CopyError::Surplus(Table::Limits))));
    to.commit(Table::Limits, vec![put(5, "b")]).await.unwrap();
    assert!(matches!(copier.check().await, Err(CopyError::Differs(Table::Limits, _))));
}
