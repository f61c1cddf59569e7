//! Tells programs from people by what their user agent says.
//!
//! General rules come first, since new bots appear daily. A maintained list of known bots catches
//! those that otherwise pose as browsers.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use linnet_domain::agent;
use regex::Regex;

/// An Android device's model and build. Makers call phones anything, "Discovery" and "M bot" too.
static DEVICE_MODEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(\(Linux;(\x20U;)?\x20Android[\x20\w.]*;) (\x20?[a-z]{2}[-_][a-z]{2};)?
        [[:print:]--[;):]]*",
    )
});

/// A bot says what it does, or what it is scripted in. No browser does.
static DECLARES_ITSELF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"bots?\b | bot_ | robot | crawl | spider | scrap | preview | uptime | validat | indexer
        | headless | lighthouse | phantomjs | selenium | playwright | puppeteer | synthetic | \bptst\b
        | renderer | ^com\.apple\. | ^networkingextension/ | existence\x20discovery
        | powershell | python | curl | wget | http-?client | \+https?:",
    )
});

/// A word or an address to write to, as most bots have. So do QR scanners, and add-ons to a browser.
static HINTS_AT_A_BOT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"fetch | monitor | check(er|s)?\b | \bscan | probe | archiv | discovery
        | https?: | www\. | \w@[a-z0-9-]+\.[a-z]{2} | \w\.(com|net|org|io)([/;)\x20]|$)",
    )
});

/// Browsers to which other software adds its own name: those inside an app, and Internet Explorer
/// as Windows sets it up. Lists of bots name some of that software, for its previews or downloads.
static CARRIES_OTHER_NAMES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r";\x20wv\) | \(khtml,\x20like\x20gecko\)\x20(mobile/\w+|version/4\.0\x20(chrome/[\d.]+\x20)?mobile\x20safari/[\d.]+)\x20[a-z\[]
        | electron/ | qtweb | fban/ | fb_iab | ms-office | microsoft\x20office/ | outlook
        | ^mozilla/[45]\.0\x20\(compatible;\x20msie\x20[[:print:]]*(\.net\x20?(clr|4)|\bsv1\b|slcc|embedded\x20?w)[[:print:]]*\)$",
    )
});

/// Among browsers, only old ones call themselves "compatible".
static MAY_SAY_COMPATIBLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "msie | konqueror | opera | netfront | icab | omniweb | brows | amiga | beos | haiku
        | brew | teleca | midp",
    )
});

/// Scripts name a library and nothing else. Browsers and apps name an engine or a platform.
static NAMES_ENGINE_OR_PLATFORM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"gecko | webkit | msie | trident | khtml | opera | presto | safari | firefox | brows
        | netfront | ucweb | midp | lynx | links | w3m | dillo | netsurf | mosaic | konqueror | omniweb
        | android | iphone | ipad | \bios\b | cfnetwork | windows | mac\x20?os | macintosh | linux
        | amiga | morphos | nintendo | playstation | roku
        | \bbrew\b | teleca | obigo | symbian | palmos | docomo/ | blackberry",
    )
});

/// The list of known bots, as `build.rs` has split it: plain names, and one expression for the rest.
static KNOWN_BOTS: LazyLock<(AhoCorasick, Regex)> = LazyLock::new(|| {
    let names = include_str!(concat!(env!("OUT_DIR"), "/names.txt")).lines();
    let others = include_str!(concat!(env!("OUT_DIR"), "/expression.txt"));
    (
        AhoCorasick::new(names).expect("the names are few enough"),
        Regex::new(others).expect("each of its parts has been parsed"),
    )
});

/// Does now what would otherwise hold up the first click for a moment.
pub fn load_bot_list() {
    for rule in [
        &DEVICE_MODEL,
        &DECLARES_ITSELF,
        &HINTS_AT_A_BOT,
        &CARRIES_OTHER_NAMES,
        &MAY_SAY_COMPATIBLE,
        &NAMES_ENGINE_OR_PLATFORM,
    ] {
        LazyLock::force(rule);
    }
    LazyLock::force(&KNOWN_BOTS);
}

pub fn is_bot(user_agent: &str) -> bool {
    let user_agent = DEVICE_MODEL.replace(user_agent, "$1");
    // Cubot makes phones, which apps also name outside the usual place.
    let text = user_agent.to_ascii_lowercase().replace("cubot", "");
    if DECLARES_ITSELF.is_match(&text) || agent::is_chat_preview(&text) {
        return true;
    }
    if CARRIES_OTHER_NAMES.is_match(&text) {
        return false;
    }
    HINTS_AT_A_BOT.is_match(&text)
        || (text.contains("compatible;") && !MAY_SAY_COMPATIBLE.is_match(&text))
        || !NAMES_ENGINE_OR_PLATFORM.is_match(&text)
        || KNOWN_BOTS.0.is_match(&*user_agent)
        || KNOWN_BOTS.1.is_match(&user_agent)
}

/// White space in `alternatives` is layout, and word boundaries are ASCII's, which is much faster.
fn pattern(alternatives: &str) -> Regex {
    Regex::new(&format!("(?x-u){alternatives}")).expect("the pattern is a valid constant")
}
