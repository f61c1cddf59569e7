//! Japanese. Translated by a language model.

use super::{Message, Words};

pub const WORDS: Words = Words {
    tag: "ja",
    direction: "ltr",
    home: Message {
        title: "短縮リンクのサイトです",
        text: "このアドレスはリンクの前半部分だけです。末尾が切れていないかご確認ください。",
    },
    unknown: Message {
        title: "このリンクは存在しません",
        text: "つづりをご確認ください。大文字と小文字が区別される場合があります。",
    },
    not_started: Message {
        title: "このリンクはまだ公開されていません",
        text: "アドレスは合っています。時間をおいてもう一度お試しください。",
    },
    expired: Message {
        title: "このリンクは有効期限が切れています",
        text: "設定された期限を過ぎました。",
    },
    disabled: Message {
        title: "このリンクは無効になっています",
        text: "所有者がこのリンクを停止しました。",
    },
    used_up: Message {
        title: "このリンクは利用回数の上限に達しました",
        text: "開ける回数が限られていました。",
    },
    blocked: Message {
        title: "安全のため、このリンクはブロックされました",
        text: "詐欺や有害なソフトウェアにつながっていた可能性があります。同じ送信者からの他のリンクにもご注意ください。リンク先でパスワードを入力した場合は、変更してください。",
    },
    unavailable: Message {
        title: "しばらくしてからもう一度お試しください",
        text: "現在このリンクを確認できません。サービス側の不具合です。",
    },
    password: Message {
        title: "このリンクにはパスワードが必要です",
        text: "パスワードは、リンクを共有した方にお尋ねください。",
    },
    limited: Message {
        title: "このリンクを開きますか？", text: "開ける回数には限りがあります。"
    },
    confirm: Message {
        title: "このリンクを開きますか？", text: "ボタンを押すと先へ進みます。"
    },
    protected: Message {
        title: "このリンクは保護されています",
        text: "{} のリンク先は、開いた人にだけ表示されます。",
    },
    reported: Message {
        title: "ありがとうございます",
        text: "報告をこのサービスの運営者に送信しました。",
    },
    password_label: "パスワード",
    wrong_password: "パスワードが違います。",
    too_many_guesses: "試行回数が多すぎます。{}秒待ってから、もう一度お試しください。",
    open: "リンクを開く",
    leads_to: "リンク先は {} です",
    opens_app: "このリンクはアプリを開きます",
    several_sites: "このリンクには複数のリンク先があります",
    goes_to: "{} のリンク先：",
    goes_to_one_of: "{} は、訪問者ごとに次のいずれかへ移動します：",
    editable: "このリンクは編集できます。所有者がリンク先を変更する場合があります。",
    fixed_with_fallback: "リンク先は変更できません。公開中と終了後で、それぞれ別のリンク先があります。",
    fixed: "このリンクは編集できません。リンク先が変わることはありません。",
    report: "このリンクを報告する",
    report_question: "どのような問題がありますか？",
    send_report: "報告を送信",
    help: "ヘルプ",
};
