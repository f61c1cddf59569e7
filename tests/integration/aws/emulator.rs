use axum::body::Body;
use axum::http::Request;
use linnet_emulator::Emulator;
use tower::ServiceExt;

#[tokio::test]
async fn the_emulators_port_answers_tools_and_never_a_web_page() {
    let port = Emulator::in_memory().unwrap().router();
    let call = || Request::post("/").header("x-amz-target", "DynamoDB_20120810.ListTables");
    for (call, status) in [(call(), 200), (call().header("origin", "https://page.example"), 403)] {
        let reply = port.clone().oneshot(call.body(Body::from("{}")).unwrap()).await.unwrap();
        assert_eq!(reply.status(), status);
    }
}
