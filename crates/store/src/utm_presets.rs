//! The UTM values that each workspace has saved.

use linnet_domain::{Title, UtmPreset, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Item, Key};
use crate::{Result, Store};

#[derive(Serialize, Deserialize)]
struct PresetItem {
    name: String,
    values: [Option<String>; 5],
}

impl Store {
    /// By name.
    pub async fn utm_presets(&self, workspace: &Workspace) -> Result<Vec<UtmPreset>> {
        let read = |PresetItem { name, values }| UtmPreset {
            name: Title::from_stored(name),
            values: values.map(|value| value.map(Title::from_stored)),
        };
        Ok(self.list_all(&partition(workspace), "").await?.into_iter().map(read).collect())
    }

    pub async fn save_utm_preset(&self, workspace: &Workspace, preset: &UtmPreset) -> Result<()> {
        let values = preset.values.each_ref().map(|value| value.as_ref().map(Title::to_string));
        let fields = PresetItem { name: preset.name.to_string(), values };
        let key = Key::new(partition(workspace), preset.name.as_str());
        self.commit(vec![Change::put(Item::new(key, &fields)?)]).await.map(drop)
    }

    pub async fn delete_utm_preset(&self, workspace: &Workspace, name: &Title) -> Result<()> {
        self.commit(vec![Change::delete(Key::new(partition(workspace), name.as_str()))])
            .await
            .map(drop)
    }
}

fn partition(workspace: &Workspace) -> String {
    format!("utm-presets#{workspace}")
}
