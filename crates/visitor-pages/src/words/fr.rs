//! French. Translated by a language model.

use super::{Message, Words};

pub const WORDS: Words = Words {
    tag: "fr",
    direction: "ltr",
    home: Message {
        title: "Ce site héberge des liens courts",
        text: "Cette adresse n’est que le début d’un lien. Vérifiez que la fin n’a pas été coupée.",
    },
    unknown: Message {
        title: "Ce lien n’existe pas",
        text: "Vérifiez son orthographe. Les majuscules et les minuscules peuvent compter.",
    },
    not_started: Message {
        title: "Ce lien n’est pas encore ouvert",
        text: "L’adresse est la bonne. Revenez plus tard.",
    },
    expired: Message {
        title: "Ce lien a expiré",
        text: "Il ne fonctionnait que jusqu’à une date désormais passée.",
    },
    disabled: Message {
        title: "Ce lien n’est plus actif",
        text: "Son propriétaire l’a désactivé.",
    },
    used_up: Message {
        title: "Ce lien est épuisé",
        text: "Il ne pouvait être ouvert qu’un nombre limité de fois.",
    },
    blocked: Message {
        title: "Ce lien a été bloqué pour votre sécurité",
        text: "Il menait peut-être à une arnaque ou à un logiciel malveillant. Méfiez-vous des autres liens du même expéditeur. Si vous y avez saisi un mot de passe, changez-le.",
    },
    unavailable: Message {
        title: "Veuillez réessayer dans un instant",
        text: "Ce lien ne peut pas être consulté pour le moment. Le problème vient de chez nous.",
    },
    password: Message {
        title: "Ce lien demande un mot de passe",
        text: "La personne qui l’a partagé peut vous le donner.",
    },
    limited: Message {
        title: "Ouvrir ce lien\u{a0}?",
        text: "Il ne peut être ouvert qu’un nombre limité de fois.",
    },
    confirm: Message {
        title: "Ouvrir ce lien\u{a0}?",
        text: "Appuyez sur le bouton pour continuer.",
    },
    protected: Message {
        title: "Ce lien est protégé",
        text: "Il faut ouvrir {} pour savoir où il mène.",
    },
    reported: Message {
        title: "Merci",
        text: "Votre signalement a été transmis aux responsables de ce service.",
    },
    password_label: "Mot de passe",
    wrong_password: "Ce n’est pas le bon mot de passe.",
    too_many_guesses: "Trop de tentatives. Attendez {} secondes, puis réessayez.",
    open: "Ouvrir le lien",
    leads_to: "Ce lien mène à {}",
    opens_app: "Ce lien ouvre une application",
    several_sites: "Ce lien mène à plusieurs sites",
    goes_to: "{} mène à\u{a0}:",
    goes_to_one_of: "{} envoie chaque visiteur vers l’une de ces adresses\u{a0}:",
    editable: "Il est modifiable\u{a0}: son propriétaire peut en changer la destination.",
    fixed_with_fallback: "Ses adresses ne sont pas modifiables. L’une sert tant qu’il est ouvert, l’autre ensuite.",
    fixed: "Il n’est pas modifiable\u{a0}: il ne mènera jamais ailleurs.",
    report: "Signaler ce lien",
    report_question: "Quel est le problème\u{a0}?",
    send_report: "Envoyer le signalement",
    help: "Obtenir de l’aide",
};
