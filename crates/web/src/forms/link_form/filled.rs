//! A link, written as its form.

use linnet_domain::{Card, Device, Link, QueryPrecedence, Target};
use strum::VariantArray;

use super::conflicts::password_version;
use super::utm::Utm;
use super::{CARD, LinkForm, PARTS, RULE, VARIANT, joined};
use crate::forms::merge;
use crate::request::fields::Fields;
use crate::request::local_time::LocalTime;

impl LinkForm<'_> {
    /// A new link like this one. Only a password's hash is stored, so the form asks for it again.
    pub fn copied(link: &Link, time: &LocalTime) -> Fields {
        (Self::filled(link, time).without_all(&["seen", "seen_password"]))
            .with_all("domain", link.key.domain.host())
            .with("editable", "on")
            .with_all(
                "had_password",
                (link.password.is_some() || link.awaits_password()).then_some("on"),
            )
            .with("nonce", rand::random::<u64>())
    }

    pub fn filled(link: &Link, time: &LocalTime) -> Fields {
        let Link {
            target,
            rules,
            variants,
            title,
            tags,
            starts_at,
            expires_at,
            permanent,
            forward_query,
            query_precedence,
            forward_path,
            fallback,
            click_limit,
            card,
            // It is never shown.
            password: _,
            // These are settled when the link is made, or have a button of their own.
            key: _,
            id: _,
            is_alias: _,
            editable: _,
            external_id: _,
            workspace: _,
            created_by: _,
            manage_token: _,
            created_at: _,
            stored_at: _,
            imported_clicks: _,
            import_run: _,
            held_for: _,
            old_hosts: _,
            reclaim_at: _,
            disabled: _,
            blocked: _,
            erased: _,
            revision: _,
        } = link;
        let utm = Utm::shared_by(
            link.targets().take(1 + rules.len() + variants.len()).map(Target::as_str).collect(),
        );
        let tick = |is_on: bool| is_on.then_some("on");
        let mut fields = (utm.to_form().with("zone", time.zone_name()))
            .with("url", utm.take_from(target.as_str()))
            .with_all("title", title)
            .with_all("shown_tag", tags)
            .with_all("tag", tags)
            .with_all("starts_at", starts_at.map(|at| time.to_input(at)))
            .with_all("expires_at", expires_at.map(|at| time.to_input(at)))
            .with_all("max_clicks", click_limit.map(|limit| limit.max))
            .with_all("expired_url", fallback)
            .with_all("permanent", tick(*permanent))
            .with_all("forward_query", tick(*forward_query))
            .with_all("visit_wins", tick(*query_precedence == QueryPrecedence::Visit))
            .with_all("forward_path", tick(*forward_path));
        if let Some(Card { title, description, image }) = card.as_deref() {
            fields =
                fields.with(CARD[0], title).with_all(CARD[1], description).with_all(CARD[2], image);
        }
        for rule in rules {
            let devices = Device::VARIANTS.iter().filter(|device| rule.devices.contains(device));
            let cells = [
                joined(&rule.countries),
                joined(devices),
                joined(&rule.languages),
                utm.take_from(rule.target.as_str()),
            ];
            fields = fields.with_row(&RULE, cells);
        }
        for variant in variants {
            let url = utm.take_from(variant.target.as_str());
            let cells = [variant.name.to_string(), url, variant.weight.to_string()];
            fields = fields.with_row(&VARIANT, cells);
        }
        let seen = merge::seen(&PARTS, &LinkForm::read(&fields, time).resolved());
        fields.with("seen", seen).with("seen_password", password_version(link))
    }
}
