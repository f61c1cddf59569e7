//! English.

use super::{Message, Words};

pub const WORDS: Words = Words {
    tag: "en",
    direction: "ltr",
    home: Message {
        title: "Short links live here",
        text: "This address is only the first part of a link. Check whether its end was cut off.",
    },
    unknown: Message {
        title: "This link does not exist",
        text: "Check how it is spelt. Capital and small letters can matter.",
    },
    not_started: Message {
        title: "This link is not open yet",
        text: "You have the right address. Please come back later.",
    },
    expired: Message {
        title: "This link has expired",
        text: "It worked only until a set time, which has passed.",
    },
    disabled: Message {
        title: "This link is no longer active",
        text: "Its owner has switched it off.",
    },
    used_up: Message {
        title: "This link has been used up",
        text: "It could be opened only a limited number of times.",
    },
    blocked: Message {
        title: "This link was blocked for your safety",
        text: "It may have led to a scam or to harmful software. Be careful with other links from the same sender. If you gave a password there earlier, change it.",
    },
    unavailable: Message {
        title: "Please try again in a moment",
        text: "This link cannot be looked up right now. The fault is ours.",
    },
    password: Message {
        title: "This link needs a password",
        text: "Whoever shared it can tell you the password.",
    },
    limited: Message {
        title: "Open this link?",
        text: "It can be opened only a limited number of times.",
    },
    confirm: Message { title: "Open this link?", text: "Press the button to go on." },
    protected: Message {
        title: "This link is protected",
        text: "Only someone who opens {} learns where it leads.",
    },
    reported: Message {
        title: "Thank you",
        text: "Your report has gone to the people who run this service.",
    },
    password_label: "Password",
    wrong_password: "That is not the password.",
    too_many_guesses: "That was too many tries. Wait {} seconds, and try again.",
    open: "Open the link",
    leads_to: "This link leads to {}",
    opens_app: "This link opens an app",
    several_sites: "This link leads to several sites",
    goes_to: "{} goes to:",
    goes_to_one_of: "{} sends each visitor to one of:",
    editable: "It can be edited: its owner may change where it leads.",
    fixed_with_fallback: "Its addresses cannot be edited. It has one for while it is open, and one for after that.",
    fixed: "It cannot be edited: it will never lead anywhere else.",
    report: "Report this link",
    report_question: "What is wrong with it?",
    send_report: "Send report",
    help: "Get help",
};
