use std::fs::File;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    App, Fault, Platform, ROOT_KEY, Server, apply, files_in, get, linnet, on_both_platforms, post,
    request, text_of,
};

#[tokio::test]
async fn revoking_a_key_works_at_once_and_leaves_its_links_live() {
    let app = App::on_aws().await;
    let made = app
        .send(
            post("/v1/keys", json!({"workspace": "shop", "role": "write", "name": "Till"}))
                .by_root(),
        )
        .await
        .json(201);
    let id = made["id"].as_str().unwrap();
    let key = made["key"].as_str().unwrap();
    let link = app
        .send(post("/v1/links", json!({"url": "example.com", "alias": "sale"})).bearer(key))
        .await
        .json(201);
    assert_eq!([&link["workspace"], &link["created_by"]], ["shop", id]);

    app.send(request("DELETE", &format!("/v1/keys/{id}")).by_root()).await;
    let is_key_read = |call: &Value| call["Key"]["sk"]["S"] == "key";
    app.network().inject(move |call| {
        (is_key_read(&call.body) && call.body["ConsistentRead"] != true)
            .then_some(Fault::Unreachable)
    });
    for _ in 0..20 {
        app.send(get("/v1/stats").bearer(key)).await.assert_problem(
            401,
            "invalid_credential",
            "key",
        );
    }
    assert_eq!(app.send(get("/sale")).await.status, 302);
    let colleague = app.key("shop", "read").await;
    assert_eq!(app.send(get("/v1/links/sale/info").bearer(&colleague)).await.status, 200);
}

#[apply(on_both_platforms)]
async fn a_workspace_sees_only_its_own_keys_domains_reports_and_clicks(platform: Platform) {
    let app = App::start(platform).await;
    let mut admins = Vec::new();
    // One name begins with the other, as a key prefix would.
    for (workspace, visits) in [("shop", 1), ("shop2", 2)] {
        let admin = app.key(workspace, "admin").await;
        app.domain(workspace, &format!("{workspace}.example")).await;
        app.send(
            post("/v1/links", json!({"url": "example.com", "alias": workspace, "tags": ["same"]}))
                .bearer(&admin),
        )
        .await;
        for _ in 0..visits {
            app.send(get(&format!("/{workspace}"))).await;
        }
        admins.push(admin);
    }
    app.settle().await.unwrap();
    for path in ["/v1/keys", "/v1/domains", "/v1/stats", "/v1/stats?tag=same", "/v1/clicks"] {
        let reply = app.send(get(path).bearer(&admins[0])).await.text;
        assert!(
            reply.contains("\"shop\"") && !reply.contains("shop2") && !reply.contains(&admins[0]),
            "{path}: {reply}"
        );
    }
    assert_eq!(app.read("/v1/keys").await["keys"].as_array().unwrap().len(), 2);
}

#[apply(on_both_platforms)]
async fn a_bad_key_request_names_its_field(platform: Platform) {
    let app = App::start(platform).await;
    for (body, code, cause) in [
        (json!({"role": "owner"}), "invalid_role", "role must be read, write or admin"),
        (json!({"role": "read", "workspace": "a#b"}), "invalid_workspace", "workspace must be"),
        (json!({"role": "read", "name": "a\u{1b}[2J"}), "invalid_text", "name may not contain"),
    ] {
        app.send(post("/v1/keys", body).by_root()).await.assert_problem(400, code, cause);
    }
    assert_eq!(app.link_rows().await, []);
}

#[tokio::test]
async fn no_key_or_token_is_readable_in_the_data_folder_or_the_log() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = linnet(&["serve"], &folder.path().join("data"));
    let server = Server::spawn(
        command
            .env("LINNET_ADMIN_KEY", ROOT_KEY)
            .stderr(File::create(folder.path().join("log")).unwrap()),
    )
    .await;
    let make_key = server
        .request(Method::POST, "/v1/keys")
        .bearer_auth(ROOT_KEY)
        .json(&json!({"role": "read", "name": "Findable"}));
    let key: Value = make_key.send().await.unwrap().json().await.unwrap();
    let link = server.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    let secrets = [ROOT_KEY, key["key"].as_str().unwrap(), link["manage_token"].as_str().unwrap()];
    for secret in secrets {
        server.read("/v1/links/menu/info", secret).await.ok();
    }
    let start_message = server.start_message.clone();
    server.stop().await;

    let everything = start_message
        + &files_in(folder.path()).iter().map(|file| text_of(file)).collect::<String>();
    assert!(everything.contains("Findable"));
    assert!(secrets.iter().all(|secret| !everything.contains(&secret[secret.len() - 16..])));
}

#[apply(on_both_platforms)]
async fn a_key_works_in_the_x_api_key_header_too(platform: Platform) {
    let app = App::start(platform).await;
    let key = app.key("shop", "write").await;
    let create =
        |key: &str| post("/v1/links", json!({"url": "example.com"})).header("x-api-key", key);
    assert_eq!(app.send(create(&key)).await.json(201)["workspace"], "shop");
    for wrong in ["wrong", "", "é"] {
        assert_eq!(app.send(create(wrong)).await.status, 401, "{wrong:?}");
    }
    assert_eq!(app.send(create("wrong").by_root()).await.json(201)["workspace"], "default");
}

#[apply(on_both_platforms)]
async fn cascade_revokes_every_key_that_came_from_one_and_no_other(platform: Platform) {
    let app = App::start(platform).await;
    let mut chain = vec![app.key("shop", "admin").await];
    let bystander = app.key("shop", "admin").await;
    for _ in 0..3 {
        let make = post("/v1/keys", json!({"role": "admin"})).bearer(chain.last().unwrap());
        chain.push(app.send(make).await.json(201)["key"].as_str().unwrap().to_owned());
    }
    let revoke = async |key: &str, query: &str| {
        let id = linnet_domain::Secret::offered(key).key_id().unwrap();
        app.send(request("DELETE", &format!("/v1/keys/{id}{query}")).by_root()).await;
        let mut statuses = Vec::new();
        for key in chain.iter().chain([&bystander]) {
            statuses.push(app.send(get("/v1/links").bearer(key)).await.status);
        }
        statuses
    };
    assert_eq!(revoke(&chain[1], "").await, [200, 401, 200, 200, 200]);
    assert_eq!(revoke(&chain[0], "?cascade=true").await, [401, 401, 401, 401, 200]);
}
