//! Changing what a domain does besides redirecting its links.

use linnet_domain::{
    Action, Brand, Color, ColorError, DefaultDomain, DomainSettings, Host, NotFoundTarget, Role,
    TargetError, Title,
};
use linnet_store::Write;
use linnet_wire::{BrandBody, DomainEditRequest, Patch};
use serde_json::Value;
use tracing::instrument;

use crate::{Caller, Domains, ErrorKind, Result, ServiceError, boxed};

/// A hundred domains with both files still fit in one reply.
const MAX_FILE_BYTES: usize = 25_000;

impl Domains {
    /// Whether a host in a route stands for the default domain.
    pub fn is_default(&self, host: &str) -> bool {
        host == "default"
            || host.parse::<Host>().is_ok_and(|host| host == *self.policy.base_url.host())
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn default_domain(&self, caller: &Caller) -> Result<DefaultDomain> {
        caller.require_role(Role::Admin, super::ACTION)?;
        caller.require_root("setting up the default domain")?;
        Ok(self.store.default_domain().await?)
    }

    /// The settings that visitors do not get, because they lead to a denied site. Each comes with its entry.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn denied(&self, settings: &DomainSettings) -> Result<Vec<(&'static str, Host)>> {
        let mut denied = Vec::new();
        for (field, target) in settings.named_targets().collect::<Vec<_>>() {
            let Some(host) = target.host() else { continue };
            let entry = self.store.entries_over(&host).await?.pop_first();
            denied.extend(entry.map(|entry| (field, entry)));
        }
        Ok(denied)
    }

    /// With a `revision`, only if the domain is still at it.
    #[instrument(name = "change_default_domain", skip_all)]
    #[boxed]
    pub async fn change_default(
        &self,
        caller: &Caller,
        revision: Option<u64>,
        edit: &DomainEditRequest,
    ) -> Result<DomainSettings> {
        let mut domain = self.default_domain(caller).await?;
        if revision.is_some_and(|shown| shown != domain.revision) {
            return Err(ServiceError::changed("the domain"));
        }
        self.rate_limits.admit_write(caller).await?;
        domain.settings = self.edited(&domain.settings, edit, self.policy.base_url.host()).await?;
        let entry = caller.did(Action::DomainChanged, "default", None, self.clock.now());
        let entry = entry.with_detail(named_fields(edit));
        match self.store.save_default_domain(&domain, &entry).await? {
            Write::Done => Ok(domain.settings),
            Write::Lost => Err(ServiceError::contended()),
        }
    }

    pub(super) async fn edited(
        &self,
        before: &DomainSettings,
        edit: &DomainEditRequest,
        own_host: &Host,
    ) -> Result<DomainSettings> {
        let DomainEditRequest {
            root_url,
            not_found_url,
            apple_app_site_association,
            assetlinks,
            brand,
        } = edit;
        let mut after = before.clone();
        root_url.try_map(|url| self.targets.parse("root_url", url))?.apply(&mut after.root_url);
        (not_found_url.try_map(|url| {
            NotFoundTarget::parse(url, &self.policy.base_url, &self.policy.settings.schemes)
        }))
        .map_err(|error| ErrorKind::InvalidUrl.on("not_found_url", error))?
        .apply(&mut after.not_found_url);
        apple_app_site_association
            .try_map(|file| {
                app_file("apple_app_site_association", "object", file.is_object(), file)
            })?
            .apply(&mut after.apple_app_site_association);
        assetlinks
            .try_map(|file| app_file("assetlinks", "array", file.is_array(), file))?
            .apply(&mut after.assetlinks);
        match brand {
            Patch::Keep => {}
            Patch::Clear => after.brand = Brand::default(),
            Patch::Set(brand) => after.brand = self.parse_brand(brand, &before.brand).await?,
        }

        let new =
            after.named_targets().filter(|each| before.named_targets().all(|old| old != *each));
        let new: Vec<_> = new.map(|(field, target)| (field.to_owned(), target)).collect();
        // The host is not a registered domain while its claim is pending.
        let is_own = |host: Host| {
            own_host.is_domain_name() && host.and_without_www().any(|each| each == *own_host)
        };
        if let Some((field, _)) =
            new.iter().find(|(_, target)| target.is_web() && target.host().is_some_and(is_own))
        {
            return Err(ErrorKind::InvalidUrl.on(field.clone(), TargetError::OwnDomain));
        }
        self.targets.screen(new).await?;
        Ok(after)
    }

    async fn parse_brand(&self, body: &BrandBody, before: &Brand) -> Result<Brand> {
        let BrandBody { name, color, help_url, logo, qr_color, qr_background } = body;
        let mut brand = before.clone();
        for (field, given, stored) in [
            ("brand.qr_color", qr_color, &mut brand.qr_color),
            ("brand.qr_background", qr_background, &mut brand.qr_background),
        ] {
            given
                .try_map(|text| text.parse())
                .map_err(|error: ColorError| ErrorKind::InvalidField.on(field, error))?
                .apply(stored);
        }
        if !Color::scans(brand.qr_color.as_ref(), brand.qr_background.as_ref()) {
            let reason = "must be clearly darker than the background, or codes will not scan";
            return Err(ErrorKind::InvalidField.on("brand.qr_color", reason));
        }
        match logo {
            Patch::Keep => {}
            Patch::Clear => brand.logo = None,
            Patch::Set(text) => {
                brand.logo = Some(super::logo::parse(text, before.logo.as_ref()).await?)
            }
        }
        let help_url = help_url.as_deref().map(|url| self.targets.parse("brand.help_url", url));
        Ok(Brand {
            name: Title::parse(name.as_deref().unwrap_or_default())
                .map_err(|error| ErrorKind::InvalidText.on("brand.name", error))?,
            color: color
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(|error| ErrorKind::InvalidField.on("brand.color", error))?,
            help_url: help_url.transpose()?,
            ..brand
        })
    }
}

/// For the audit trail.
pub(super) fn named_fields(edit: &DomainEditRequest) -> String {
    let fields = serde_json::to_value(edit).unwrap_or_default();
    let names = fields.as_object().into_iter().flat_map(|fields| fields.keys());
    names.map(String::as_str).collect::<Vec<_>>().join(", ")
}

fn app_file(
    field: &'static str,
    kind: &'static str,
    is_of_kind: bool,
    file: &Value,
) -> Result<String> {
    let text = Some(file.to_string()).filter(|text| is_of_kind && text.len() <= MAX_FILE_BYTES);
    text.ok_or_else(|| {
        ErrorKind::InvalidField
            .on(field, format!("must be a JSON {kind} of at most {MAX_FILE_BYTES} bytes"))
    })
}
