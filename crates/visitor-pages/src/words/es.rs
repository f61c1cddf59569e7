//! Spanish. Translated by a language model.

use super::{Message, Words};

pub const WORDS: Words = Words {
    tag: "es",
    direction: "ltr",
    home: Message {
        title: "Aquí hay enlaces cortos",
        text: "Esta dirección es solo la primera parte de un enlace. Comprueba si se ha cortado el final.",
    },
    unknown: Message {
        title: "Este enlace no existe",
        text: "Comprueba cómo está escrito. Las mayúsculas y las minúsculas pueden importar.",
    },
    not_started: Message {
        title: "Este enlace aún no está disponible",
        text: "La dirección es correcta. Vuelve más tarde.",
    },
    expired: Message {
        title: "Este enlace ha caducado",
        text: "Solo funcionaba hasta una fecha que ya ha pasado.",
    },
    disabled: Message {
        title: "Este enlace ya no está activo",
        text: "Su propietario lo ha desactivado.",
    },
    used_up: Message {
        title: "Este enlace se ha agotado",
        text: "Solo se podía abrir un número limitado de veces.",
    },
    blocked: Message {
        title: "Este enlace se ha bloqueado por tu seguridad",
        text: "Puede que llevara a una estafa o a un programa dañino. Ten cuidado con otros enlaces del mismo remitente. Si escribiste allí una contraseña, cámbiala.",
    },
    unavailable: Message {
        title: "Vuelve a intentarlo en un momento",
        text: "Ahora mismo no se puede consultar este enlace. El fallo es nuestro.",
    },
    password: Message {
        title: "Este enlace necesita una contraseña",
        text: "Quien lo compartió puede darte la contraseña.",
    },
    limited: Message {
        title: "¿Abrir este enlace?",
        text: "Solo se puede abrir un número limitado de veces.",
    },
    confirm: Message { title: "¿Abrir este enlace?", text: "Pulsa el botón para continuar." },
    protected: Message {
        title: "Este enlace está protegido",
        text: "Solo quien abre {} sabe adónde lleva.",
    },
    reported: Message {
        title: "Gracias",
        text: "Tu denuncia ha llegado a los responsables de este servicio.",
    },
    password_label: "Contraseña",
    wrong_password: "La contraseña no es correcta.",
    too_many_guesses: "Demasiados intentos. Espera {} segundos y vuelve a intentarlo.",
    open: "Abrir el enlace",
    leads_to: "Este enlace lleva a {}",
    opens_app: "Este enlace abre una aplicación",
    several_sites: "Este enlace lleva a varios sitios",
    goes_to: "{} lleva a:",
    goes_to_one_of: "{} lleva a cada visitante a una de estas direcciones:",
    editable: "Se puede editar: su propietario puede cambiar el destino.",
    fixed_with_fallback: "Sus direcciones no se pueden editar. Tiene una mientras está activo y otra para después.",
    fixed: "No se puede editar: nunca llevará a otro sitio.",
    report: "Denunciar este enlace",
    report_question: "¿Cuál es el problema?",
    send_report: "Enviar denuncia",
    help: "Obtener ayuda",
};
