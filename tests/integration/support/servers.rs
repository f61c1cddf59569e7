//! What Linnet calls, played on loopback.

pub mod dns;
pub mod provider;
pub mod receiver;
pub mod site;

use axum::Router;
use tokio::net::TcpListener;

/// `routes` is given the server's address, which is also returned.
async fn serve(routes: impl FnOnce(&str) -> Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes(&url)).into_future());
    url
}
