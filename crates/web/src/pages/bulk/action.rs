//! What can be done to the selected links.

use linnet_domain::Tag;
use linnet_wire::{HostReplacement, LinkPatch};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::forms::pasted;
use crate::request::{Fields, LocalTime};

#[derive(Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Action {
    Tag,
    Untag,
    Disable,
    Enable,
    Archive,
    Unarchive,
    Expire,
    ReplaceHost,
    Erase,
    Export,
    QrCodes,
}

impl Action {
    /// What the actions' forms ask for, blank or not.
    pub fn inputs(sent: &Fields) -> Fields {
        let names =
            ["add_tags", "remove_tags", "expires_at", "replace_host.from", "replace_host.to"];
        Fields::default().with_row(&names, names.map(|name| sent.text(name)))
    }

    /// The old and the new host, as one text.
    pub fn hosts(fields: &Fields) -> String {
        fields.only(&["replace_host.from", "replace_host.to"]).encoded()
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Tag => "Add tags",
            Self::Untag => "Remove tags",
            Self::Disable => "Disable",
            Self::Enable => "Enable",
            Self::Archive => "Archive",
            Self::Unarchive => "Unarchive",
            Self::Expire => "Set the expiry",
            Self::ReplaceHost => "Replace a host",
            Self::Erase => "Erase for good",
            Self::Export => "Export as CSV",
            Self::QrCodes => "Download QR codes",
        }
    }

    pub fn edit(self, fields: &Fields, time: &LocalTime) -> LinkPatch {
        let nothing = LinkPatch::default();
        match self {
            Self::Tag => {
                LinkPatch { add_tags: Some(listed_tags(fields.text("add_tags"))), ..nothing }
            }
            Self::Untag => {
                let typed = fields.text("remove_tags");
                let mut tags = listed_tags(typed);
                // A tag from the API or an import may itself hold a comma.
                if tags != [typed] && typed.parse::<Tag>().is_ok() {
                    tags.push(typed.to_owned());
                }
                LinkPatch { remove_tags: Some(tags), ..nothing }
            }
            Self::Disable => LinkPatch { disabled: Some(true), ..nothing },
            Self::Enable => LinkPatch { disabled: Some(false), ..nothing },
            Self::Archive => LinkPatch { archived: Some(true), ..nothing },
            Self::Unarchive => LinkPatch { archived: Some(false), ..nothing },
            Self::Expire => LinkPatch {
                expires_at: fields.given("expires_at").map(|end| time.read_input(end)).into(),
                ..nothing
            },
            Self::ReplaceHost => {
                let hosts = HostReplacement {
                    from: pasted::host(fields.text("replace_host.from")),
                    to: pasted::host(fields.text("replace_host.to")),
                };
                LinkPatch { replace_host: Some(hosts), ..nothing }
            }
            Self::Erase | Self::Export | Self::QrCodes => nothing,
        }
    }
}

/// A text with no tag gives an empty one, which the use case refuses.
fn listed_tags(text: &str) -> Vec<String> {
    let tags: Vec<_> = pasted::tags(text).collect();
    if tags.is_empty() { vec![String::new()] } else { tags }
}
