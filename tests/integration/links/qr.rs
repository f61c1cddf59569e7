use std::io::{Cursor, Read};

use axum::body::to_bytes;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, Rgb, RgbImage};
use resvg::{tiny_skia, usvg};
use serde_json::json;

use crate::support::{
    App, Browser, Call, Platform, ROOT_KEY, Terminal, apply, get, on_both_platforms, patch,
    picture, post,
};

async fn image(app: &App, path: &str, content_type: &str) -> Vec<u8> {
    let reply = app.answer(get(path).by_root()).await;
    assert_eq!(reply.headers()["content-type"], content_type);
    to_bytes(reply.into_body(), usize::MAX).await.unwrap().into()
}

fn decode(side: usize, grey_at: impl Fn(usize) -> u8) -> String {
    let mut image =
        rqrr::PreparedImage::prepare_from_greyscale(side, side, |x, y| grey_at(y * side + x));
    image.detect_grids()[0].decode().unwrap().1
}

#[tokio::test]
async fn another_library_reads_the_short_link_back_from_both_formats() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    for (alias, domain) in [("menu", "short.example"), ("地図のページ", "go.example")] {
        let link =
            app.create(json!({"url": "example.com", "alias": alias, "domain": domain})).await;
        let short_url = link["short_url"].as_str().unwrap();
        let path =
            format!("/v1/links/{}/qr?domain={domain}", short_url.rsplit('/').next().unwrap());

        let svg = usvg::Tree::from_data(
            &image(&app, &path, "image/svg+xml").await,
            &usvg::Options::default(),
            &usvg::Resolvers::default(),
        )
        .unwrap();
        let side = svg.size().width() as u32;
        let mut canvas = tiny_skia::Pixmap::new(side, side).unwrap();
        resvg::render(&svg, tiny_skia::Transform::identity(), &mut canvas.as_mut());
        assert_eq!(
            decode(side as usize, |pixel| canvas.data()[4 * pixel]),
            format!("{short_url}?qr=1")
        );

        let bytes = image(&app, &format!("{path}&format=png&marker=false"), "image/png").await;
        let png = pixels(&bytes);
        assert_eq!(decode(png.width() as usize, |pixel| png.as_raw()[3 * pixel]), short_url);
    }
    app.send(get("/v1/links/menu/qr?format=gif").by_root()).await.assert_problem(
        400,
        "invalid_query",
        "format",
    );
}

#[tokio::test]
async fn a_code_with_another_size_colours_margin_and_level_still_scans() {
    let app = App::start(Platform::Machine).await;
    app.alias("menu").await;
    for (options, side, corner) in [
        ("size=300&color=1d4ed8&background=fef6dc&level=H", 300, [0xfe, 0xf6, 0xdc]),
        ("size=150&color=700&background=ccf&margin=1&level=l", 150, [0xcc, 0xcc, 0xff]),
        ("size=777&color=2a2&margin=20&level=Q", 777, [0xff; 3]),
    ] {
        let path = format!("/v1/links/menu/qr?{options}");
        let svg = image(&app, &path, "image/svg+xml").await;
        let svg =
            usvg::Tree::from_data(&svg, &usvg::Options::default(), &usvg::Resolvers::default())
                .unwrap();
        let mut drawn =
            tiny_skia::Pixmap::new(svg.size().width() as u32, svg.size().height() as u32).unwrap();
        resvg::render(&svg, tiny_skia::Transform::identity(), &mut drawn.as_mut());
        let png = image(&app, &format!("{path}&format=png"), "image/png").await;
        for canvas in [drawn, tiny_skia::Pixmap::decode_png(&png).unwrap()] {
            assert_eq!((canvas.width(), &canvas.data()[..3]), (side, &corner[..]));
            let grey = |pixel: usize| {
                canvas.data()[4 * pixel..][..3].iter().map(|channel| channel / 3).sum()
            };
            assert_eq!(decode(side as usize, grey), "https://short.example/menu?qr=1", "{options}");
        }
    }
    for (options, cause) in [
        ("size=40", "size must be from 74"),
        ("size=5000", "size must be"),
        ("margin=21", "margin must be"),
        ("color=%22%3E", "color must be a colour"),
        ("background=blue", "background must be a colour"),
        ("color=fff&background=000", "will not scan"),
        ("color=ddd", "will not scan"),
        ("level=X", "level must be"),
    ] {
        let reply = app.send(get(&format!("/v1/links/menu/qr?{options}")).by_root()).await;
        reply.assert_problem(400, "invalid_query", cause);
    }
}

fn pixels(file: &[u8]) -> RgbImage {
    if file.starts_with(b"<svg") {
        let svg =
            usvg::Tree::from_data(file, &usvg::Options::default(), &usvg::Resolvers::default())
                .unwrap();
        let side = svg.size().width() as u32;
        let mut canvas = tiny_skia::Pixmap::new(side, side).unwrap();
        resvg::render(&svg, tiny_skia::Transform::identity(), &mut canvas.as_mut());
        return pixels(&canvas.encode_png().unwrap());
    }
    image::load_from_memory(file).unwrap().into_rgb8()
}

fn scan(file: &[u8]) -> String {
    let grey = image::imageops::grayscale(&pixels(file));
    decode(grey.width() as usize, |pixel| grey.as_raw()[pixel])
}

/// Each file's name, and what it leads to.
fn unpacked(zip: Vec<u8>, step: usize) -> (usize, Vec<String>) {
    let mut zip = zip::ZipArchive::new(Cursor::new(zip)).unwrap();
    let count = zip.len();
    let read = |index| {
        let mut file = zip.by_index(index).unwrap();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).unwrap();
        format!("{} {}", file.name().unwrap(), scan(&bytes))
    };
    (count, (0..count).step_by(step).map(read).collect())
}

async fn download(app: &App, call: Call) -> Vec<u8> {
    let reply = app.answer(call).await;
    assert_eq!(reply.headers()["content-type"], "application/zip");
    to_bytes(reply.into_body(), usize::MAX).await.unwrap().into()
}

#[apply(on_both_platforms)]
async fn a_code_with_its_brands_logo_and_colours_scans_at_its_smallest(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    let set = async |brand| {
        app.send(patch("/v1/domains/go.example", json!({"brand": brand})).by_root()).await
    };
    let logo = format!(
        "data:image/jpeg;base64,{}",
        BASE64_STANDARD.encode(picture(400, ImageFormat::Jpeg))
    );
    let brand = set(json!({"logo": logo, "qr_color": "1d4ed8", "qr_background": "ffe"}))
        .await
        .json(200)["brand"]
        .clone();
    // What a reply has can be sent back, and a program that knows no logos removes none.
    assert_eq!(set(brand.clone()).await.json(200)["brand"], brand);
    assert_eq!(set(json!({"name": "Shop"})).await.json(200)["brand"]["logo"], brand["logo"]);

    for alias in ["a", "spring-menu-2030", &"long".repeat(12)] {
        app.create(json!({"url": "example.com", "alias": alias, "domain": "go.example"})).await;
        let path = format!("/v1/links/{alias}/qr?domain=go.example&logo=true");
        let refusal = app.send(get(&format!("{path}&size=1")).by_root()).await.json(400);
        let least = refusal["detail"].as_str().unwrap().split(' ').nth(4).unwrap();
        let png = image(&app, &format!("{path}&size={least}&format=png"), "image/png").await;
        let svg = image(&app, &format!("{path}&size={least}"), "image/svg+xml").await;
        let colours: std::collections::HashSet<_> =
            pixels(&png).pixels().map(|pixel| pixel.0).collect();
        assert!(
            colours.len() > 20
                && colours.contains(&[0x1d, 0x4e, 0xd8])
                && colours.contains(&[0xff, 0xff, 0xee])
        );
        for file in [png, svg] {
            assert_eq!(scan(&file), format!("https://go.example/{alias}?qr=1"));
        }
    }
    let mut wide = Cursor::new(Vec::new());
    RgbImage::new(5_000, 1).write_to(&mut wide, ImageFormat::Png).unwrap();
    for (brand, cause) in [
        (json!({"logo": BASE64_STANDARD.encode("<svg/>")}), "PNG or JPEG"),
        (
            json!({"logo": BASE64_STANDARD.encode(&picture(50, ImageFormat::Png)[..90])}),
            "PNG or JPEG",
        ),
        (json!({"logo": BASE64_STANDARD.encode(vec![0; 700_001])}), "700 KB"),
        (json!({"logo": BASE64_STANDARD.encode(wide.into_inner())}), "4096 pixels"),
        (json!({"qr_color": "ddd"}), "will not scan"),
    ] {
        set(brand).await.assert_problem(400, "invalid_field", cause);
    }
    set(json!({"logo": null})).await.json(200);
    app.send(get("/v1/links/a/qr?domain=go.example&logo=true").by_root()).await.assert_problem(
        400,
        "invalid_query",
        "has no logo",
    );
}

#[tokio::test]
async fn with_no_margin_the_code_reaches_every_edge_at_any_size() {
    let app = App::start(Platform::Machine).await;
    app.alias("menu").await;
    for size in (74..400).step_by(13) {
        let path = format!("/v1/links/menu/qr?format=png&size={size}");
        let bare = pixels(&image(&app, &format!("{path}&margin=0"), "image/png").await);
        let side = bare.width();
        assert!(side == size || size < 116);
        assert_eq!(
            [(0, 0), (side - 1, 0), (0, side - 1)].map(|corner| bare[corner].0),
            [[0; 3]; 3]
        );
        let mut paper = RgbImage::from_pixel(2 * side, 2 * side, Rgb([255; 3]));
        image::imageops::overlay(&mut paper, &bare, (side / 2).into(), (side / 2).into());
        assert_eq!(
            decode(2 * side as usize, |pixel| paper.as_raw()[3 * pixel]),
            "https://short.example/menu?qr=1",
            "{size}"
        );
        assert_eq!(
            scan(&image(&app, &path, "image/png").await),
            "https://short.example/menu?qr=1",
            "{size}"
        );
    }
}

#[apply(on_both_platforms)]
async fn a_zip_names_each_code_so_that_none_replaces_another(platform: Platform) {
    let app = App::start(platform).await;
    for alias in ["Ab3", "ab3", "print/menu"] {
        app.create(json!({"url": "example.com", "alias": alias, "imported": {}})).await;
    }
    let ask = |codes| post("/v1/qr-codes", json!({"codes": codes, "marker": false})).by_root();
    assert_eq!(
        unpacked(download(&app, ask(json!(["Ab3", "ab3", "print/menu", "ab3"]))).await, 1).1,
        [
            "Ab3.svg https://short.example/Ab3",
            "ab3 (short.example 2).svg https://short.example/ab3",
            "print/menu.svg https://short.example/print/menu"
        ]
    );
    app.send(ask(json!(["Ab3", "nope"]))).await.assert_problem(404, "link_not_found", "nope");
}

#[tokio::test]
async fn the_dashboard_joins_the_parts_of_a_long_zip() {
    let app = App::start(Platform::Machine).await;
    let links: Vec<_> = (0..210)
        .map(|number| json!({"url": "example.com", "alias": format!("n{number}")}))
        .collect();
    app.send(post("/v1/batch", json!({"links": links})).by_root()).await.json(200);
    let browser = Browser::signed_in(&app, ROOT_KEY).await;
    let (count, files) = unpacked(
        download(&app, browser.with_cookies(get("/app/bulk/qr-codes.zip?which=matching"))).await,
        50,
    );
    assert_eq!(count, 210);
    for file in files {
        let (code, address) = file.split_once(".svg ").unwrap();
        assert_eq!(address, format!("https://short.example/{code}?qr=1"));
    }
}

#[tokio::test]
async fn the_command_line_saves_a_selection_with_its_logo() {
    let terminal = Terminal::start().await;
    let folder = terminal.folder.path();
    std::fs::write(folder.join("logo.png"), picture(64, ImageFormat::Png)).unwrap();
    terminal.ok(&["domains", "edit", "default", "--brand", r#"{"name": "Shop"}"#]).await;
    terminal
        .run(&["domains", "edit", "default", "--logo", "logo.png"])
        .await
        .succeeded()
        .printed("Shop");
    terminal
        .import("code,url,tags\nmenu,example.com,print\nweb,example.com,", &[])
        .await
        .succeeded();
    terminal.ok(&["qr", "--tag", "print", "--logo", "--output", "codes.zip"]).await;
    let files = unpacked(std::fs::read(folder.join("codes.zip")).unwrap(), 1).1;
    assert_eq!(files, [format!("menu.svg {}/menu?qr=1", terminal.server.url)]);
    terminal
        .run(&["qr", "--tag", "none", "--output", "none.zip"])
        .await
        .failed(1, "no links match");
    assert!(!folder.join("none.zip").exists());
}
