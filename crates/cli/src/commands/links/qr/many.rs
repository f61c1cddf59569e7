//! The QR codes of a selection, as one ZIP.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::scan;
use linnet_wire::{LinkReply, LinksReply, QrQuery};
use serde_json::json;
use tempfile::NamedTempFile;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::client::Damage;
use crate::commands::links::link::LinkArgument;
use crate::commands::links::selection::Selection;
use crate::context::Context;
use crate::output::{self, counted};

const REQUESTS_AT_ONCE: usize = 16;

/// The file appears only once it is whole.
pub async fn save(
    context: &Context,
    selection: &Selection,
    look: &QrQuery,
    file: &Path,
) -> Result<()> {
    let client = &context.client;
    let named = selection.named();
    let damage = Damage::default();
    let inspect = |page: &LinksReply| damage.note(&page.damaged);
    let links = if named.is_empty() {
        client
            .get(&["links"])
            .in_workspace()
            .query(&selection.query()?)
            .pages_with(&inspect)
            .left_stream()
    } else {
        stream::iter(&named).map(|link| link.info(client)).buffered(REQUESTS_AT_ONCE).right_stream()
    };
    let fetch = async |link: LinkReply| {
        let name = LinkArgument::of(&link)?;
        anyhow::Ok((name.read(client, "qr").query(look).bytes().await?, link))
    };
    let mut seen = HashSet::new();
    let links =
        links.try_filter(|link| std::future::ready(!link.erased && seen.insert(link.id.clone())));
    let mut images = std::pin::pin!(links.err_into().map_ok(fetch).try_buffered(REQUESTS_AT_ONCE));

    let name = file.display().to_string();
    let unwritable = || format!("cannot write {name}");
    let draft = NamedTempFile::new_in(file.parent().unwrap_or(file)).with_context(unwritable)?;
    let mut zip = ZipWriter::new(BufWriter::new(draft.as_file()));
    let mut taken = HashSet::new();
    while let Some((image, link)) = images.try_next().await? {
        let address: reqwest::Url = link.short_url.parse()?;
        let stem = scan::file_name(&link.code, address.host_str().unwrap_or_default(), &mut taken);
        zip.start_file(
            format!("{stem}.{}", look.format.extension()),
            SimpleFileOptions::default(),
        )?;
        zip.write_all(&image).with_context(unwritable)?;
    }
    ensure!(!taken.is_empty(), "no links match");
    zip.finish()?.flush().with_context(unwritable)?;
    draft.persist(file).with_context(unwritable)?;
    let codes = counted(taken.len() as u64, "code");
    context.show(&json!({"file": name, "codes": taken.len()}), || {
        output::line(format_args!("Saved {codes} in {name}"))
    })?;
    damage.report("was left out")
}
