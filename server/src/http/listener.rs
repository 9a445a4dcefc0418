//! Accepts connections. `axum::serve` would neither time out a slow client nor bound their number.

use std::{net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use anyhow::Context;
use axum::{Router, extract::ConnectInfo, http::Request, serve::Listener};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
};
use tokio::{
    net::{TcpListener, TcpSocket},
    signal::unix::{SignalKind, signal},
    sync::Semaphore,
};
use tower::ServiceExt;

use super::{SLOW_CLIENT, write_timeout::WriteTimeout};

const CONNECTIONS: usize = 4096;
/// With room for the database and for calls to stores and destinations.
const OPEN_FILES: u64 = 2 * CONNECTIONS as u64;
/// Each connection's buffer, which also limits its headers.
const BUFFER_BYTES: usize = 32 * 1024;
/// How long a client may leave its reply unread. A phone in a tunnel should keep its download.
const UNREAD_REPLY: Duration = Duration::from_secs(30);
/// Longer than any webhook may take.
const DRAIN: Duration = Duration::from_secs(5);

pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        // After an outage the stores all connect at once.
        socket.listen(4096)
    };
    listen().with_context(|| format!("cannot listen on {address}"))
}

/// Resolves on SIGTERM or Ctrl-C, including one that arrives before it is first awaited.
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Serves until `stop`, then answers the requests that have already begun.
pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SLOW_CLIENT).max_buf_size(BUFFER_BYTES);
    make_room_for_connections();
    let (open, room) = (GracefulShutdown::new(), Arc::new(Semaphore::new(CONNECTIONS)));
    let router = router.with_state(());
    let mut stop = pin!(stop);
    loop {
        let accept = async { (room.clone().acquire_owned().await, Listener::accept(&mut listener).await) };
        let (place, (stream, peer)) = tokio::select! {
            accepted = accept => accepted,
            _ = &mut stop => break,
        };
        stream.set_nodelay(true).ok();
        let router = router.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            router.clone().oneshot(request)
        });
        let stream = TokioIo::new(WriteTimeout::new(stream, UNREAD_REPLY));
        let connection = open.watch(http.serve_connection(stream, service));
        tokio::spawn(async move {
            if let Err(error) = connection.await {
                tracing::debug!(%peer, %error, "a connection ended early");
            }
            drop(place);
        });
    }
    drop(listener);
    tokio::time::timeout(DRAIN, open.shutdown()).await.ok();
}

/// The usual soft limit is 1,024 files, and connections would take those that the database needs.
fn make_room_for_connections() {
    match rlimit::increase_nofile_limit(OPEN_FILES) {
        Ok(OPEN_FILES..) => {}
        Ok(limit) => {
            tracing::warn!(limit, needed = OPEN_FILES, "the limit on open files is too low for a flood")
        }
        Err(error) => tracing::warn!(%error, "could not raise the limit on open files"),
    }
}
