//! Counting a conversion that a site reports.

use linnet_domain::{
    Attribution, Conversion, ConversionKind, ConversionToken, ExternalId, Link, Role, VariantName,
};
use linnet_wire::ConversionRequest;
use tracing::instrument;

use crate::{Analytics, Caller, ErrorKind, LinkName, Result, boxed};

const ACTION: &str = "reporting a conversion";
/// Each has lines of its own in every report.
const MAX_NAMES: usize = 100;

impl Analytics {
    /// Also returns whether it is new. If not, it is the one that was counted under that id.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn convert(
        &self,
        caller: &Caller,
        asked: &ConversionRequest,
    ) -> Result<(Conversion, bool)> {
        caller.require_role(Role::Write, ACTION)?;
        let kind = read_kind(asked)?;
        let id: ExternalId =
            asked.id.parse().map_err(|error| ErrorKind::InvalidText.on("id", error))?;
        if asked.value > Some(Conversion::MAX_VALUE) {
            let reason = format!("may be at most {}", Conversion::MAX_VALUE);
            return Err(ErrorKind::InvalidField.on("value", reason));
        }
        let (link, variant) = self.converted_link(caller, asked).await?;
        let Some(workspace) = &link.workspace else {
            return Err(ErrorKind::InvalidField.on("code", "is of a link in no workspace"));
        };
        self.links.rate_limits.admit_write(caller).await?;
        if !self.store.note_conversion_name(workspace, &kind.name, MAX_NAMES).await? {
            let reason = format!(
                "is new, and a workspace may use at most {MAX_NAMES}; what differs each time belongs in id"
            );
            return Err(ErrorKind::TooManyEntries.on("name", reason));
        }

        let attribution = Attribution::of(&link, variant.as_ref());
        let new =
            Conversion { link: link.key, kind, variant, value: asked.value, at: self.clock.now() };
        let earlier = self
            .store
            .count_conversion(workspace, id.as_str(), &link.id, &new, &attribution)
            .await?;
        Ok(earlier.map_or((new, true), |earlier| (earlier, false)))
    }

    async fn converted_link(
        &self,
        caller: &Caller,
        ConversionRequest { r#ref, code, domain, .. }: &ConversionRequest,
    ) -> Result<(Link, Option<VariantName>)> {
        match (r#ref, code, domain) {
            (None, Some(code), _) => {
                let name = LinkName { code: code.clone(), domain: domain.clone() };
                Ok((self.links.reachable(caller, &name).await?, None))
            }
            (Some(text), None, None) => {
                let reason = "must be the value of linnet_ref, whole and unchanged";
                let token = ConversionToken::parse(text)
                    .ok_or_else(|| ErrorKind::InvalidField.on("ref", reason))?;
                let link = self.store.recent_link(&token.link).await?;
                let link = link.filter(|link| token.is_of(link) && caller.reaches(link));
                let unknown =
                    || ErrorKind::LinkNotFound.because("no link of yours gave out this ref");
                Ok((link.ok_or_else(unknown)?, token.variant))
            }
            _ => Err(ErrorKind::InvalidField
                .because("give either ref, or code and any domain")
                .about("ref")),
        }
    }
}

fn read_kind(asked: &ConversionRequest) -> Result<ConversionKind> {
    let currency = asked.currency.as_deref().map(str::parse).transpose();
    Ok(ConversionKind {
        name: asked.name.parse().map_err(|error| ErrorKind::InvalidText.on("name", error))?,
        currency: currency.map_err(|error| ErrorKind::InvalidField.on("currency", error))?,
    })
}
