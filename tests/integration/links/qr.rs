use axum::body::to_bytes;
use resvg::{tiny_skia, usvg};
use serde_json::json;

use crate::support::{App, Home, apply, get, in_both_homes};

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

#[apply(in_both_homes)]
async fn another_library_reads_the_short_link_back_from_both_formats(home: Home) {
    let app = App::start(home).await;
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
        assert_eq!(decode(side as usize, |pixel| canvas.data()[4 * pixel]), short_url);

        let bytes = image(&app, &format!("{path}&format=png"), "image/png").await;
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
