use axum::body::to_bytes;
use resvg::{tiny_skia, usvg};
use serde_json::json;

use crate::support::{App, Platform, get};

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
        let mut png = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let mut pixels = vec![0; png.output_buffer_size().unwrap()];
        let side = png.next_frame(&mut pixels).unwrap().width;
        assert_eq!(decode(side as usize, |pixel| pixels[pixel]), short_url);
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
