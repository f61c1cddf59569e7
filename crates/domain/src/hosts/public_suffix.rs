use psl::Type;

use crate::Host;

/// A name under which unrelated people have sites, by the Public Suffix List.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PublicSuffix {
    /// Such as `co.uk`.
    Registry,
    /// Such as `github.io`.
    Hosting,
}

impl PublicSuffix {
    /// `None` for the host of one site.
    pub fn of(host: &Host) -> Option<Self> {
        // Asking about a child also finds `sch.uk`, which the list has only as `*.sch.uk`.
        let child = format!("child.{host}");
        let suffix = psl::suffix(child.as_bytes())?;
        let kind = match suffix.typ()? {
            Type::Icann => Self::Registry,
            Type::Private => Self::Hosting,
        };
        (suffix.as_bytes().len() >= host.as_str().len()).then_some(kind)
    }
}
