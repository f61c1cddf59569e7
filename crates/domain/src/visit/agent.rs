//! The redirect's cheap tests of who is asking. They need no database, and may be wrong: whoever
//! is taken for a program gets a page with a button.

/// The headers by which browsers mark a request that nobody has clicked for yet.
pub const PURPOSE_HEADERS: [&str; 4] = ["sec-purpose", "purpose", "x-purpose", "x-moz"];

/// Chats and social networks that draw a card for a link. In lower case.
const PREVIEWERS: [&str; 23] = [
    "preview",
    "facebookexternalhit",
    "facebot",
    "twitterbot",
    "slackbot",
    "slack-imgproxy",
    "discordbot",
    "telegrambot",
    "linkedinbot",
    "pinterestbot",
    "pinterest/0.",
    "redditbot",
    "mastodon/",
    "cardyb",
    "googlemessages",
    "pagerenderer",
    "kakaotalk-scrap",
    "line-poker",
    "vkshare",
    "mattermost-bot",
    "synapse (bot",
    "iframely",
    "embedly",
];
/// The same, where an app's own browser may have the name later in its user agent.
const PREVIEWERS_AT_THE_START: [&str; 4] =
    ["whatsapp/", "viber/", "networkingextension/", "com.apple."];
/// No present browser says that it is "compatible", or gives a web address.
const CRAWLERS: [&str; 13] = [
    "bot/",
    "bot;",
    "bot)",
    "bot-",
    "crawl",
    "spider",
    "http://",
    "https://",
    "compatible;",
    "-user/",
    "meta-external",
    "existence discovery",
    "microsoft office",
];

/// Programs that a person runs by hand. A library is none, since mail scanners are built on those.
const TOOLS: [&str; 6] = ["curl/", "wget/", "httpie/", "xh/", "postmanruntime/", "insomnia/"];

/// Whether a request may use up a click of a limit. `mode` and `destination` are its `Sec-Fetch-Mode` and
/// `Sec-Fetch-Dest`, which browsers send and programs that only borrow their user agent do not. CloudFront
/// passes on the first alone.
pub fn is_deliberate(user_agent: &str, mode: &str, destination: &str) -> bool {
    let agent = user_agent.to_ascii_lowercase();
    let is_tool = TOOLS.iter().any(|name| agent.starts_with(name)) || agent.contains("powershell/");
    let is_navigation = agent.starts_with("mozilla/")
        && matches!((mode, destination), ("navigate", "document" | "") | ("", "document"));
    (is_tool || is_navigation) && !is_preview_or_crawler(&agent)
}

/// `purpose` is the value of one of [`PURPOSE_HEADERS`].
pub fn is_prefetch(purpose: &str) -> bool {
    let purpose = purpose.to_ascii_lowercase();
    ["prefetch", "prerender", "preview"].iter().any(|word| purpose.contains(word))
}

pub fn is_chat_preview(user_agent: &str) -> bool {
    let agent = user_agent.to_ascii_lowercase();
    PREVIEWERS.iter().any(|sign| agent.contains(sign))
        || PREVIEWERS_AT_THE_START.iter().any(|sign| agent.starts_with(sign))
}

/// A program that follows links by itself. A script that someone runs, such as curl, is none.
pub fn is_preview_or_crawler(user_agent: &str) -> bool {
    let agent = user_agent.to_ascii_lowercase();
    is_chat_preview(&agent)
        || agent.ends_with("bot")
        || CRAWLERS.iter().any(|sign| agent.contains(sign))
}
