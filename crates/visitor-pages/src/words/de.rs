//! German. Translated by a language model.

use super::{Message, Words};

pub const WORDS: Words = Words {
    tag: "de",
    direction: "ltr",
    home: Message {
        title: "Hier gibt es Kurzlinks",
        text: "Diese Adresse ist nur der erste Teil eines Links. Prüfen Sie, ob das Ende abgeschnitten wurde.",
    },
    unknown: Message {
        title: "Diesen Link gibt es nicht",
        text: "Prüfen Sie die Schreibweise. Groß- und Kleinbuchstaben können einen Unterschied machen.",
    },
    not_started: Message {
        title: "Dieser Link ist noch nicht freigeschaltet",
        text: "Die Adresse stimmt. Bitte kommen Sie später wieder.",
    },
    expired: Message {
        title: "Dieser Link ist abgelaufen",
        text: "Er galt nur bis zu einem bestimmten Zeitpunkt, der vorbei ist.",
    },
    disabled: Message {
        title: "Dieser Link ist nicht mehr aktiv",
        text: "Sein Inhaber hat ihn abgeschaltet.",
    },
    used_up: Message {
        title: "Dieser Link ist aufgebraucht",
        text: "Er ließ sich nur begrenzt oft öffnen.",
    },
    blocked: Message {
        title: "Dieser Link wurde zu Ihrem Schutz gesperrt",
        text: "Er führte möglicherweise zu Betrug oder Schadsoftware. Seien Sie bei anderen Links desselben Absenders vorsichtig. Falls Sie dort ein Passwort eingegeben haben, ändern Sie es.",
    },
    unavailable: Message {
        title: "Bitte versuchen Sie es gleich noch einmal",
        text: "Dieser Link lässt sich gerade nicht abrufen. Der Fehler liegt bei uns.",
    },
    password: Message {
        title: "Für diesen Link brauchen Sie ein Passwort",
        text: "Sie bekommen es von der Person, die ihn geteilt hat.",
    },
    limited: Message {
        title: "Diesen Link öffnen?",
        text: "Er lässt sich nur begrenzt oft öffnen.",
    },
    confirm: Message {
        title: "Diesen Link öffnen?", text: "Mit der Schaltfläche geht es weiter."
    },
    protected: Message {
        title: "Dieser Link ist geschützt",
        text: "Nur wer {} öffnet, erfährt, wohin er führt.",
    },
    reported: Message {
        title: "Vielen Dank",
        text: "Ihre Meldung ist bei den Betreibern dieses Dienstes eingegangen.",
    },
    password_label: "Passwort",
    wrong_password: "Das Passwort stimmt nicht.",
    too_many_guesses: "Das waren zu viele Versuche. Warten Sie {} Sekunden und versuchen Sie es erneut.",
    open: "Link öffnen",
    leads_to: "Dieser Link führt zu {}",
    opens_app: "Dieser Link öffnet eine App",
    several_sites: "Dieser Link führt zu mehreren Websites",
    goes_to: "{} führt zu:",
    goes_to_one_of: "{} führt jeweils zu einer dieser Adressen:",
    editable: "Er ist änderbar: Sein Inhaber kann das Ziel wechseln.",
    fixed_with_fallback: "Seine Adressen sind nicht änderbar. Eine gilt, solange er aktiv ist, die andere danach.",
    fixed: "Er ist nicht änderbar: Er wird nie woandershin führen.",
    report: "Diesen Link melden",
    report_question: "Was stimmt damit nicht?",
    send_report: "Meldung senden",
    help: "Hilfe",
};
