//! The redirects of web servers and hosting services.

use linnet_link_files::{OldLink, ReadOptions};
use serde_json::json;

use super::formats::read_with;
use crate::cli::case;
use crate::support::Terminal;

/// For each rule, its link with what that passes on, or the end of its complaint.
#[track_caller]
fn assert_read(file: &str, expected: &[&str]) {
    let describe = |link: OldLink| {
        let flag = |is_on: Option<bool>, word| if is_on == Some(true) { word } else { "" };
        let (name, options) = (&link.names[0], &link.options);
        format!(
            "{}/{} {}{}{}{}",
            name.host.as_ref().map_or("", |host| host.as_str()),
            name.code.as_ref().map_or("", |code| code.as_str()),
            link.target,
            flag(options.permanent, " 301"),
            flag(options.forward_query, " query"),
            flag(options.forward_path, " path"),
        )
    };
    let rows = read_with(file, ReadOptions::default()).unwrap();
    assert_eq!(rows.len(), expected.len(), "{rows:#?}");
    for (row, expected) in rows.into_iter().zip(expected) {
        match row {
            Ok(link) => assert_eq!(describe(link), *expected),
            Err(cause) => assert!(
                !expected.contains("://") && cause.contains(expected),
                "{cause}, and not {expected}"
            ),
        }
    }
}

#[test]
fn nginx() {
    let map = [
        "/prices.html https://example.com/prices",
        "/shop/buns https://example.org/buns#iced",
        "pattern",
        "no host",
    ];
    assert_read(&case("redirects/redirects.map"), &map);
    assert_read(
        &format!("map $uri $new {{\n default \"\";\n{}\n}}", case("redirects/redirects.map")),
        &map,
    );
    let file = r#"
        server {
            listen 443 ssl;
            server_name go.example.com www.go.example.com;
            root /var/www;
            location = /menu { return 301 https://example.com/menu.pdf; }
            location /jobs {
                return 302 "https://example.com/jobs$is_args$args"; # hiring
            }
            location ~ ^/p/(\d+) { return 301 https://example.com/p/$1; }
            location /de {
                if ($http_accept_language ~ de) { return 302 https://example.de/; }
                proxy_pass http://127.0.0.1:3000;
            }
            rewrite ^/faq\.html$ https://example.com/faq permanent;
            rewrite ^/bare/?$ https://example.com/bare? redirect;
            rewrite ^/docs/(.*)$ https://example.com/manual/$1 permanent;
            rewrite ^/open https://example.com/open;
            rewrite ^/opening$ https://example.com/opening;
            location = /who { return 302 https://example.com/$remote_addr; }
            location = /gone { return 410; }
        }
        server { return 301 https://example.com$request_uri; }"#;
    assert_read(
        file,
        &[
            "go.example.com/menu https://example.com/menu.pdf 301",
            "go.example.com/jobs https://example.com/jobs query",
            "pattern",
            "condition",
            "go.example.com/faq.html https://example.com/faq 301 query",
            "go.example.com/bare https://example.com/bare",
            "go.example.com/docs https://example.com/manual/ 301 query path",
            "pattern",
            "line 18 takes all",
            "pattern",
            "pattern",
        ],
    );
}

#[test]
fn apache() {
    let file = r#"
        Options -Indexes
        ErrorDocument 404 /missing.html
        Redirect 301 /menu https://example.com/menu
        redirect "/jobs" "https://example.com/jobs?a=1"
        RedirectPermanent /old.html https://example.com/new
        Redirect gone /dead
        RedirectMatch permanent ^/faq/?$ https://example.com/faq
        <IfModule mod_rewrite.c>
        RewriteEngine On
        RewriteBase /
        RewriteRule ^shop$ https://example.com/shop?x=1 [R=301,QSA,L]
        RewriteCond %{HTTP_USER_AGENT} iPhone
        RewriteRule ^app$ https://example.com/ios [R,L]
        RewriteRule ^/?app$ https://example.com/app [R,L]
        RewriteRule ^api$ https://example.com/api [P]
        RewriteRule ^about$ about.php [L]
        RewriteRule ^p/([0-9]+)$ https://example.com/p?id=$1 [R]
        </IfModule>"#;
    assert_read(
        file,
        &[
            "/menu https://example.com/menu 301 query path",
            "/jobs https://example.com/jobs?a=1 path",
            "/old.html https://example.com/new 301 query path",
            "no redirect in a known form",
            "/faq https://example.com/faq 301 query",
            "/shop https://example.com/shop?x=1 301 query",
            "condition",
            "/app https://example.com/app query",
            "status 200",
            "no host",
            "pattern",
        ],
    );
}

#[test]
fn vercel() {
    let expected = [
        "/menu https://example.com/menu.pdf query",
        "/jobs https://example.com/jobs 301 query",
        "/docs https://example.com/manual/ query path",
    ];
    assert_read(&case("redirects/vercel.json"), &expected);
    let rule = |source, destination| json!({"source": source, "destination": destination, "statusCode": 308});
    let file = json!({
        "rewrites": [{"source": "/proxy", "destination": "https://example.com/inside"}],
        "redirects": [
            rule("/blog/:slug", "https://example.com/news/:slug"),
            rule("/blog/first", "https://example.com/first"),
            rule("/all/(.*)", "https://example.com/all/$1"),
            rule("/here", "/there"),
            {"source": "/de", "destination": "https://example.de/", "has": [{"type": "header", "key": "x"}]},
        ],
    });
    assert_read(
        &file.to_string(),
        &[
            "pattern",
            "takes all",
            "/all https://example.com/all/ 301 query path",
            "no host",
            "condition",
        ],
    );
}

#[test]
fn cloudflare() {
    let expected = [
        "go.example/a https://example.com/a,b 301",
        "go.example/b https://example.com/b/ query path",
    ];
    assert_read(
        "go.example/a,https://example.com/a,b,301\ngo.example/b,https://example.com/b/,302,TRUE,FALSE,TRUE,TRUE\n",
        &expected,
    );
    let items = json!({"result": [
        {"id": "1", "redirect": {"source_url": "go.example/a", "target_url": "https://example.com/a,b", "status_code": 301}},
        {"id": "2", "redirect": {"source_url": "go.example/b", "target_url": "https://example.com/b/", "status_code": 302,
            "preserve_query_string": true, "subpath_matching": true}},
    ]});
    assert_read(&items.to_string(), &expected);
}

#[test]
fn a_pattern_is_no_target_and_codes_are_kept_in_any_kind_of_file() {
    assert_read("code,url\ndocs,https://example.com/:path*\n", &["pattern"]);
    assert_read(r#"[{"slug": "docs", "url": "https://example.com/docs/:splat"}]"#, &["pattern"]);
    let pairs = ["/jobs https://example.com/jobs", "/menu https://example.com/menu"];
    assert_read(
        r#"{"/jobs": "https://example.com/jobs", "menu": "https://example.com/menu"}"#,
        &pairs,
    );
    assert_read(
        "Old URL;New URL\n/jobs;https://example.com/jobs\n",
        &["/jobs https://example.com/jobs query"],
    );
    let odd = json!([{"was": "/a", "url": "https://example.com/"}, {"was": "/b/*", "url": "https://example.com/"}]);
    assert!(super::formats::refusal(&odd.to_string()).contains("\"was\" may be one"));
}

#[tokio::test]
async fn the_bare_address_becomes_the_root_url_of_ones_own_domain() {
    let terminal = Terminal::start().await;
    let file = "https://go.example/ https://example.com/home 302\n";
    terminal.import(file, &[]).await.failed(1, "add that domain");
    terminal.ok(&["domains", "add", "go.example", "--skip-verification"]).await;
    let root_url =
        async || terminal.json(&["domains", "list"]).await["domains"][0]["root_url"].take();
    terminal.import(file, &["--dry-run"]).await.succeeded();
    assert!(root_url().await.is_null());
    terminal.feed(&["verify", "-"], file).await.failed(1, "").printed("does not lead to");
    terminal.import(file, &[]).await.succeeded().remarked("1 updated");
    terminal.import(file, &[]).await.succeeded().remarked("1 unchanged");
    terminal.import(file.replace("home", "other"), &[]).await.failed(1, "has the root URL");
    assert_eq!(root_url().await, "https://example.com/home");
    terminal.feed(&["verify", "-"], file).await.succeeded();
}
