//! Tells programs from people by what their user agent says.
//!
//! General rules come first, since new bots appear daily. A maintained list of known bots catches
//! those that otherwise pose as browsers.

use std::sync::LazyLock;

use regex::Regex;

/// A bot says what it does, what it is scripted in, or whom to contact. No browser does.
static DECLARES_ITSELF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"bots?\b | bot_ | robot | crawl | spider | scrap | fetch | preview | monitor | uptime | check(er|s)?\b
        | \bscan | probe | validat | archiv | indexer | discovery
        | headless | lighthouse | phantomjs | selenium | playwright | puppeteer | synthetic
        | renderer | ^com\.apple\. | ^networkingextension/
        | powershell | python | curl | wget | http-?client
        | https?: | www\. | \w@[a-z0-9-]+\.[a-z]{2} | \w\.(com|net|org|io)([/;)\x20]|$)",
    )
});

/// A person's app that opens the link itself. Lists of bots name some for their previews.
static IN_APP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r";\x20wv\) | \(khtml,\x20like\x20gecko\)\x20mobile/\w+\x20 | electron/ | qtwebengine/ | fban/ | fb_iab
        | ms-office | microsoft\x20office/ | outlook",
    )
});

/// Among browsers, only old ones call themselves "compatible".
static MAY_SAY_COMPATIBLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern("msie | konqueror | opera | netfront | icab | omniweb | brows | amiga | beos | haiku")
});

/// Scripts name a library and nothing else. Browsers and apps name an engine or a platform.
static NAMES_ENGINE_OR_PLATFORM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"gecko | webkit | msie | trident | khtml | opera | presto | safari | firefox | brows
        | netfront | ucweb | midp | lynx | links | w3m | dillo | netsurf | mosaic
        | android | iphone | ipad | \bios\b | cfnetwork | windows | mac\x20?os | macintosh | linux
        | amiga | morphos | nintendo | playstation | roku",
    )
});

/// Does now what would otherwise hold up the first click for a moment.
pub fn load_bot_list() {
    for rule in [&DECLARES_ITSELF, &IN_APP, &MAY_SAY_COMPATIBLE, &NAMES_ENGINE_OR_PLATFORM] {
        LazyLock::force(rule);
    }
    iscrawl::crawler_info("");
}

pub fn is_bot(user_agent: &str) -> bool {
    // Cubot makes phones.
    let text = user_agent.to_ascii_lowercase().replace("cubot", "");
    if DECLARES_ITSELF.is_match(&text) {
        return true;
    }
    if IN_APP.is_match(&text) {
        return false;
    }
    (text.contains("compatible;") && !MAY_SAY_COMPATIBLE.is_match(&text))
        || !NAMES_ENGINE_OR_PLATFORM.is_match(&text)
        || iscrawl::crawler_info(user_agent).is_some()
}

/// White space in `alternatives` is layout, and word boundaries are ASCII's, which is much faster.
fn pattern(alternatives: &str) -> Regex {
    Regex::new(&format!("(?x-u){alternatives}")).expect("the pattern is a valid constant")
}
