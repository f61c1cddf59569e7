//! UTM values that a workspace has saved, so that a campaign is always spelt the same.

use linnet_domain::{Role, Title, UtmPreset};
use linnet_wire::UtmPresetBody;
use tracing::instrument;

use crate::{Analytics, Caller, ErrorKind, Result, boxed};

const MAX_PRESETS: usize = 100;
const MAX_NAME_CHARS: usize = 64;

impl Analytics {
    #[instrument(skip_all)]
    #[boxed]
    pub async fn utm_presets(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
    ) -> Result<Vec<UtmPreset>> {
        let workspace =
            caller.scope(Role::Read, workspace, "listing UTM presets")?.unwrap_or_default();
        Ok(self.store.utm_presets(&workspace).await?)
    }

    /// It replaces one of the same name.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn save_utm_preset(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        body: &UtmPresetBody,
    ) -> Result<UtmPreset> {
        let workspace =
            caller.scope(Role::Write, workspace, "saving a UTM preset")?.unwrap_or_default();
        let parse = |field, text| {
            Title::parse(text).map_err(|error| ErrorKind::InvalidText.on(field, error))
        };
        let name = parse("name", &body.name)?
            .filter(|name| name.as_str().chars().count() <= MAX_NAME_CHARS);
        let name = name.ok_or_else(|| {
            ErrorKind::InvalidText.on("name", format!("must have 1 to {MAX_NAME_CHARS} characters"))
        })?;
        let mut preset = UtmPreset { name, values: Default::default() };
        for ((field, text), value) in
            UtmPreset::PARAMETERS.into_iter().zip(body.values()).zip(&mut preset.values)
        {
            *value = parse(field, text.unwrap_or_default())?;
        }
        if preset.pairs().next().is_none() {
            return Err(ErrorKind::InvalidField
                .because("a preset needs at least one value")
                .about("utm_source"));
        }
        self.links.rate_limits.admit_write(caller).await?;
        let others = self
            .store
            .utm_presets(&workspace)
            .await?
            .into_iter()
            .filter(|each| each.name != preset.name);
        if others.count() >= MAX_PRESETS {
            return Err(ErrorKind::TooManyEntries.because(format!(
                "a workspace may have at most {MAX_PRESETS} UTM presets; remove one first"
            )));
        }
        self.store.note_workspace(&workspace).await?;
        self.store.save_utm_preset(&workspace, &preset).await?;
        Ok(preset)
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn remove_utm_preset(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        name: &str,
    ) -> Result<()> {
        let workspace =
            caller.scope(Role::Write, workspace, "removing a UTM preset")?.unwrap_or_default();
        let presets = self.store.utm_presets(&workspace).await?;
        let preset = presets.iter().find(|each| each.name.as_str() == name.trim());
        let preset = preset
            .ok_or_else(|| ErrorKind::PresetNotFound.because("no UTM preset has this name"))?;
        self.links.rate_limits.admit_write(caller).await?;
        Ok(self.store.delete_utm_preset(&workspace, &preset.name).await?)
    }
}
