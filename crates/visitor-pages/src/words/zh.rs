//! Chinese, in simplified characters. Translated by a language model.

use super::{Message, Words};

pub const WORDS: Words = Words {
    tag: "zh-Hans",
    direction: "ltr",
    home: Message {
        title: "这是一个短链接网站",
        text: "此地址只是链接的前半部分。请检查结尾是否被截断。",
    },
    unknown: Message {
        title: "此链接不存在", text: "请检查拼写。字母可能区分大小写。"
    },
    not_started: Message {
        title: "此链接尚未开放", text: "地址没有错，请稍后再来。"
    },
    expired: Message {
        title: "此链接已过期", text: "它只在指定时间之前有效，该时间已过。"
    },
    disabled: Message { title: "此链接已停用", text: "它的所有者已将其关闭。" },
    used_up: Message {
        title: "此链接的访问次数已用完", text: "它只能打开有限的次数。"
    },
    blocked: Message {
        title: "为了您的安全，此链接已被屏蔽",
        text: "它可能指向诈骗网站或恶意软件。请警惕同一发送者的其他链接。如果您曾在那里输入过密码，请更改密码。",
    },
    unavailable: Message {
        title: "请稍后重试", text: "暂时无法查询此链接。这是我们这边的故障。"
    },
    password: Message { title: "此链接需要密码", text: "请向分享者索取密码。" },
    limited: Message {
        title: "要打开此链接吗？", text: "它只能打开有限的次数。"
    },
    confirm: Message { title: "要打开此链接吗？", text: "点击按钮继续。" },
    protected: Message {
        title: "此链接受到保护", text: "只有打开 {} 才能知道它指向何处。"
    },
    reported: Message { title: "谢谢", text: "您的举报已提交给本服务的运营者。" },
    password_label: "密码",
    wrong_password: "密码不正确。",
    too_many_guesses: "尝试次数过多。请等待 {} 秒后重试。",
    open: "打开链接",
    leads_to: "此链接指向 {}",
    opens_app: "此链接会打开一个应用",
    several_sites: "此链接指向多个网站",
    goes_to: "{} 指向：",
    goes_to_one_of: "{} 会将每位访客带到以下地址之一：",
    editable: "此链接可以编辑：所有者可能会更改它的去向。",
    fixed_with_fallback: "它的地址不可编辑。一个用于开放期间，另一个用于结束之后。",
    fixed: "此链接不可编辑：它永远不会指向别处。",
    report: "举报此链接",
    report_question: "它有什么问题？",
    send_report: "提交举报",
    help: "获取帮助",
};
