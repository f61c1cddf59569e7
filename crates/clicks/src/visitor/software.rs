//! Names a person's device, browser and system. The names are a closed set, whatever visitors send.

use std::borrow::Cow;
use std::collections::BTreeSet;

use linnet_domain::Dimension;

use crate::OTHER;

type Names = [(&'static str, &'static [&'static str])];

/// The first match wins. Nearly every browser also claims to be Chrome or Safari, so they go last.
const BROWSERS: &Names = &[
    ("Instagram", &["Instagram"]),
    ("Facebook", &["FBAN/", "FB_IAB", "FBAV/", "MetaIAB"]),
    ("TikTok", &["musical_ly", "BytedanceWebview", "TikTok"]),
    ("LinkedIn", &["LinkedInApp"]),
    ("X", &["Twitter"]),
    ("Snapchat", &["Snapchat"]),
    ("Pinterest", &["Pinterest"]),
    ("WeChat", &["MicroMessenger"]),
    ("LINE", &[" Line/"]),
    ("Google app", &[" GSA/"]),
    ("Edge", &["Edg/", "EdgA/", "EdgiOS/", "Edge/"]),
    ("Opera", &["OPR/", "OPT/", "OPX/", "Opera"]),
    ("Samsung Internet", &["SamsungBrowser"]),
    ("Yandex", &["YaBrowser"]),
    ("UC Browser", &["UCBrowser"]),
    ("DuckDuckGo", &["DuckDuckGo", "Ddg/"]),
    ("Firefox", &["Firefox/", "FxiOS/"]),
    ("Internet Explorer", &["MSIE", "Trident/"]),
    ("Web view", &["; wv)", "Electron/"]),
    ("Chrome", &["Chrome/", "CriOS/"]),
    ("Safari", &["Safari/"]),
    ("Web view", &[" Mobile/"]),
];

const SYSTEMS: &Names = &[
    ("Windows", &["Windows"]),
    ("iOS", &["iPhone", "iPad", "iPod"]),
    ("Android", &["Android"]),
    ("ChromeOS", &["CrOS"]),
    ("macOS", &["Macintosh"]),
    ("Linux", &["Linux", "X11"]),
];

const DEVICES: &Names = &[
    (OTHER, &["TV", "CrKey", "; AFT", "Xbox", "PlayStation", "Nintendo"]),
    ("tablet", &["iPad", "; Tablet;", "Kindle", "Silk/"]),
    ("mobile", &["iPhone", "iPod", "Mobi", "Opera Mini"]),
    // An Android browser leaves out "Mobile" on a tablet.
    ("tablet", &["Android"]),
    ("desktop", &["Windows NT", "Macintosh", "CrOS", "X11"]),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Software {
    pub device: Cow<'static, str>,
    pub browser: Cow<'static, str>,
    pub system: Cow<'static, str>,
}

impl Software {
    /// Every name that a click can have. Empty unless the dimension is one of the three here.
    pub fn names(dimension: Dimension) -> BTreeSet<&'static str> {
        let names = match dimension {
            Dimension::Device => DEVICES,
            Dimension::Browser => BROWSERS,
            Dimension::System => SYSTEMS,
            _ => return BTreeSet::new(),
        };
        names.iter().map(|&(name, _)| name).chain([OTHER]).collect()
    }
    pub fn of(user_agent: &str) -> Self {
        let first_in = |names: &Names| {
            let found =
                names.iter().find(|(_, signs)| signs.iter().any(|sign| user_agent.contains(sign)));
            found.map_or(OTHER, |&(name, _)| name).into()
        };
        Self { device: first_in(DEVICES), browser: first_in(BROWSERS), system: first_in(SYSTEMS) }
    }
}
