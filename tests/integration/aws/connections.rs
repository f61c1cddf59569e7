//! Connections that die while a function is frozen.

use aws_config::retry::RetryConfig;
use linnet_emulator::Emulator;
use linnet_lambda::aws;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

#[tokio::test]
async fn a_call_that_cannot_be_repeated_is_not_sent_on_a_connection_that_has_been_idle() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let sdk = Emulator::in_memory().unwrap().sdk().into_builder();
    let sdk = sdk.endpoint_url(format!("http://{}", listener.local_addr().unwrap()));
    let sdk = aws::with_fresh_connections(&sdk.retry_config(RetryConfig::disabled()).build());
    tokio::spawn(async move {
        while let Ok((connection, _)) = listener.accept().await {
            tokio::spawn(answer_once(connection));
        }
    });

    let client = aws_sdk_dynamodb::Client::new(&sdk);
    client.list_tables().send().await.unwrap();
    tokio::time::sleep(aws::FRESH_CONNECTION.mul_f32(1.1)).await;
    assert_eq!(client.list_tables().send().await.unwrap().table_names(), ["links"]);
}

/// After that the connection looks open, until it is used again.
async fn answer_once(mut connection: TcpStream) {
    let mut request = Vec::new();
    while !request.ends_with(b"}") && connection.read_buf(&mut request).await.unwrap() > 0 {}
    let body = r#"{"TableNames": ["links"]}"#;
    let reply = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    connection.write_all(reply.as_bytes()).await.ok();
    connection.read_u8().await.ok();
}
