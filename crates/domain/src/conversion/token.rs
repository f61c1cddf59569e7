//! The token that a link adds to its target, and that the site sends back with a conversion.
//!
//! It names the link and the variant, and is the same for every visitor. It begins with a hash of the link's id, which no
//! visitor knows. So nobody can make one up, and none is taken for a later link that has the same code.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use crate::{Code, Domain, Host, Link, LinkKey, VariantName};

const PROOF_BYTES: usize = 6;
/// No host, code or variant's name has it.
const SEPARATOR: char = '\n';

pub struct ConversionToken {
    pub link: LinkKey,
    pub variant: Option<VariantName>,
    proof: [u8; PROOF_BYTES],
}

impl ConversionToken {
    pub const PARAMETER: &str = "linnet_ref=";

    pub fn issue(link: &Link, variant: Option<&VariantName>) -> String {
        let host = link.key.domain.host().map_or("", Host::as_str);
        let name = variant.map_or("", VariantName::as_str);
        let text = format!("{host}{SEPARATOR}{}{SEPARATOR}{name}", link.key.code);
        BASE64_URL_SAFE_NO_PAD.encode([&proof(link, variant), text.as_bytes()].concat())
    }

    pub fn parse(text: &str) -> Option<Self> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text.trim()).ok()?;
        let (&proof, text) = bytes.split_first_chunk()?;
        let (host, rest) = str::from_utf8(text).ok()?.split_once(SEPARATOR)?;
        let (code, variant) = rest.split_once(SEPARATOR)?;
        let domain =
            if host.is_empty() { Domain::Default } else { Domain::Branded(host.parse().ok()?) };
        Some(Self {
            link: LinkKey { domain, code: code.parse::<Code>().ok()? },
            variant: (!variant.is_empty()).then(|| VariantName::from_stored(variant)),
            proof,
        })
    }

    pub fn is_of(&self, link: &Link) -> bool {
        self.proof == proof(link, self.variant.as_ref())
    }

    /// The address to which a link added its token. That is always the query's last pair.
    pub fn removed_from(location: &str) -> String {
        let (address, fragment) = location.split_at(location.find('#').unwrap_or(location.len()));
        match address.rsplit_once(['?', '&']) {
            Some((rest, last)) if last.starts_with(Self::PARAMETER) => format!("{rest}{fragment}"),
            _ => location.to_owned(),
        }
    }
}

fn proof(link: &Link, variant: Option<&VariantName>) -> [u8; PROOF_BYTES] {
    let digest = Sha256::new()
        .chain_update("conversion ")
        .chain_update(link.id.as_str())
        .chain_update(" ")
        .chain_update(variant.map_or("", VariantName::as_str))
        .finalize();
    std::array::from_fn(|index| digest[index])
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use proptest::prelude::*;

    use super::*;
    use crate::Target;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_token_names_its_own_link_and_variant_and_no_other(
            code in "[a-zA-Z0-9é🍕]{1,20}(/[a-z]{1,5})?",
            host in proptest::option::of("[a-z]{1,8}\\.example"),
            variant in proptest::option::of("[A-Z][a-z0-9._-]{0,8}"),
        ) {
            let domain = host.map(|host| host.parse::<Host>().unwrap()).into();
            let key = LinkKey { domain, code: code.parse().unwrap() };
            let new = || Link::new(key.clone(), Target::none(), Timestamp::UNIX_EPOCH, &mut rand::rng());
            let link = new();
            let variant = variant.map(VariantName::from_stored);
            let token = ConversionToken::parse(&ConversionToken::issue(&link, variant.as_ref())).unwrap();
            prop_assert_eq!((&token.link, &token.variant), (&key, &variant));
            prop_assert!(token.is_of(&link) && !token.is_of(&new()));
            let forged = ConversionToken { variant: Some(VariantName::from_stored("made up")), ..token };
            prop_assert!(!forged.is_of(&link));
        }
    }
}
