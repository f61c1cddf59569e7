//! Portuguese. Translated by a language model.

use super::{Message, Words};

pub const WORDS: Words = Words {
    tag: "pt",
    direction: "ltr",
    home: Message {
        title: "Este site hospeda links curtos",
        text: "Este endereço é só a primeira parte de um link. Verifique se o final foi cortado.",
    },
    unknown: Message {
        title: "Este link não existe",
        text: "Verifique como ele está escrito. Maiúsculas e minúsculas podem fazer diferença.",
    },
    not_started: Message {
        title: "Este link ainda não está disponível",
        text: "O endereço está certo. Volte mais tarde.",
    },
    expired: Message {
        title: "Este link expirou",
        text: "Ele só funcionava até uma data que já passou.",
    },
    disabled: Message {
        title: "Este link não está mais ativo",
        text: "O proprietário o desativou.",
    },
    used_up: Message {
        title: "Este link se esgotou",
        text: "Ele só podia ser aberto um número limitado de vezes.",
    },
    blocked: Message {
        title: "Este link foi bloqueado para sua segurança",
        text: "Ele pode ter levado a um golpe ou a um programa malicioso. Tenha cuidado com outros links do mesmo remetente. Se você digitou uma senha lá, troque-a.",
    },
    unavailable: Message {
        title: "Tente novamente em instantes",
        text: "Não é possível consultar este link agora. A falha é nossa.",
    },
    password: Message {
        title: "Este link exige uma senha",
        text: "Quem o compartilhou pode informar a senha.",
    },
    limited: Message {
        title: "Abrir este link?",
        text: "Ele só pode ser aberto um número limitado de vezes.",
    },
    confirm: Message { title: "Abrir este link?", text: "Pressione o botão para continuar." },
    protected: Message {
        title: "Este link é protegido",
        text: "Só quem abre {} fica sabendo para onde ele leva.",
    },
    reported: Message {
        title: "Obrigado",
        text: "Sua denúncia foi enviada aos responsáveis por este serviço.",
    },
    password_label: "Senha",
    wrong_password: "A senha está incorreta.",
    too_many_guesses: "Foram tentativas demais. Aguarde {} segundos e tente novamente.",
    open: "Abrir o link",
    leads_to: "Este link leva a {}",
    opens_app: "Este link abre um aplicativo",
    several_sites: "Este link leva a vários sites",
    goes_to: "{} leva a:",
    goes_to_one_of: "{} leva cada visitante a um destes endereços:",
    editable: "Ele pode ser editado: o proprietário pode mudar o destino.",
    fixed_with_fallback: "Seus endereços não podem ser editados. Um vale enquanto ele está ativo, e o outro, depois.",
    fixed: "Ele não pode ser editado: nunca levará a outro lugar.",
    report: "Denunciar este link",
    report_question: "Qual é o problema?",
    send_report: "Enviar denúncia",
    help: "Obter ajuda",
};
