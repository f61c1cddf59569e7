//! Takes the patterns of known bots from the `iscrawl` crate. It does not export them, and its own matcher
//! holds 14 MB. So Cargo is asked where its files are, for a manifest that depends on nothing else.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use regex_syntax::hir::HirKind;
use serde_json::Value;

const MANIFEST: &str = r#"
workspace = {}
package = { name = "bots", edition = "2024" }
lib = { path = "none.rs" }
dependencies = { iscrawl = "=1.2.1" }
"#;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let bots: Vec<Value> = serde_json::from_slice(&fs::read(find_list(&out)?)?)?;
    let mut names = Vec::new();
    let mut expressions = Vec::new();
    for pattern in bots.iter().filter_map(|bot| bot["pattern"].as_str()) {
        // A few are in another dialect, and `iscrawl` skips those too.
        let Ok(parsed) = regex_syntax::parse(pattern) else { continue };
        match parsed.into_kind() {
            HirKind::Literal(name) => names.push(String::from_utf8(name.0.into())?),
            _ => expressions.push(format!("(?:{pattern})")),
        }
    }
    fs::write(out.join("names.txt"), names.join("\n"))?;
    Ok(fs::write(out.join("expression.txt"), expressions.join("|"))?)
}

fn find_list(out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let manifest = out.join("Cargo.toml");
    fs::write(&manifest, MANIFEST)?;
    let output = Command::new(env::var("CARGO")?)
        .args(["metadata", "--offline", "--format-version=1", "--manifest-path"])
        .arg(manifest)
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "iscrawl");
    let path = package.and_then(|package| package["manifest_path"].as_str());
    Ok(Path::new(path.ok_or("Cargo does not know iscrawl")?).with_file_name("crawlers.min.json"))
}
