//! Indonesian. Translated by a language model.

use super::{Message, Words};

pub const WORDS: Words = Words {
    tag: "id",
    direction: "ltr",
    home: Message {
        title: "Ini situs tautan pendek",
        text: "Alamat ini hanya bagian awal dari sebuah tautan. Periksa apakah bagian akhirnya terpotong.",
    },
    unknown: Message {
        title: "Tautan ini tidak ada",
        text: "Periksa ejaannya. Huruf besar dan kecil bisa berpengaruh.",
    },
    not_started: Message {
        title: "Tautan ini belum dibuka",
        text: "Alamatnya sudah benar. Silakan kembali nanti.",
    },
    expired: Message {
        title: "Tautan ini sudah kedaluwarsa",
        text: "Tautan ini hanya berlaku sampai waktu tertentu, yang kini sudah lewat.",
    },
    disabled: Message {
        title: "Tautan ini tidak aktif lagi",
        text: "Pemiliknya telah menonaktifkannya.",
    },
    used_up: Message {
        title: "Kuota tautan ini sudah habis",
        text: "Tautan ini hanya bisa dibuka dalam jumlah terbatas.",
    },
    blocked: Message {
        title: "Tautan ini diblokir demi keamanan Anda",
        text: "Tautan ini mungkin mengarah ke penipuan atau perangkat lunak berbahaya. Waspadai tautan lain dari pengirim yang sama. Jika Anda pernah memasukkan kata sandi di sana, gantilah.",
    },
    unavailable: Message {
        title: "Silakan coba lagi sebentar lagi",
        text: "Tautan ini sedang tidak dapat diakses. Gangguannya ada di pihak kami.",
    },
    password: Message {
        title: "Tautan ini memerlukan kata sandi",
        text: "Tanyakan kata sandinya kepada orang yang membagikannya.",
    },
    limited: Message {
        title: "Buka tautan ini?",
        text: "Tautan ini hanya bisa dibuka dalam jumlah terbatas.",
    },
    confirm: Message { title: "Buka tautan ini?", text: "Tekan tombol untuk melanjutkan." },
    protected: Message {
        title: "Tautan ini dilindungi",
        text: "Hanya orang yang membuka {} yang tahu tujuannya.",
    },
    reported: Message {
        title: "Terima kasih",
        text: "Laporan Anda sudah diteruskan kepada pengelola layanan ini.",
    },
    password_label: "Kata sandi",
    wrong_password: "Kata sandinya salah.",
    too_many_guesses: "Terlalu banyak percobaan. Tunggu {} detik, lalu coba lagi.",
    open: "Buka tautan",
    leads_to: "Tautan ini menuju {}",
    opens_app: "Tautan ini membuka aplikasi",
    several_sites: "Tautan ini menuju beberapa situs",
    goes_to: "{} menuju:",
    goes_to_one_of: "{} mengarahkan setiap pengunjung ke salah satu dari:",
    editable: "Tautan ini dapat diubah: pemiliknya bisa mengganti tujuannya.",
    fixed_with_fallback: "Alamatnya tidak dapat diubah. Satu berlaku selama tautan aktif, dan satu lagi setelahnya.",
    fixed: "Tautan ini tidak dapat diubah: tujuannya akan selalu sama.",
    report: "Laporkan tautan ini",
    report_question: "Apa masalahnya?",
    send_report: "Kirim laporan",
    help: "Dapatkan bantuan",
};
