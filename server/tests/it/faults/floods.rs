//! Too much, too slowly, or from nobody that the desk trusts.

use std::time::{Duration, Instant};

use desk::db::{Db, sql};
use futures::{StreamExt, future::join_all, stream};
use simulator::{Clock, Endpoint, Webhook, apple::Chain, wechat::Key};
use testkit::{Database, on_both, rounds};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    process::Command,
    time::{sleep, timeout},
};

use crate::{
    harness::{Server, Site, eventually},
    visitor::await_change,
};

const WECHAT_WAITS: Duration = Duration::from_secs(5);

on_both!(
    overload_is_shed_in_time_and_in_bounded_memory_while_the_dashboard_answers,
    an_unauthentic_flood_neither_fills_the_database_nor_fetches_keys,
);

async fn overload_is_shed_in_time_and_in_bounded_memory_while_the_dashboard_answers(database: Database) {
    let site = Site::new(database).await;
    site.configure(format!("metrics_listen = '127.0.0.1:0'\n{}", site.sources()));
    site.add_user("ada", "viewer").await;
    let mut server = site.serve().await;
    let ada = server.sign_in("ada").await;
    let (stripe, wechat) = (&site.stores.stripe, &site.stores.wechat);
    let small = wechat.pay(&wechat.order(9900));
    let large =
        stripe.edit(&stripe.pay(&stripe.charge(499)), |event| event["note"] = "x".repeat(1_000_000).into());
    let status = async |source, webhook| server.courier.send(source, webhook).await.unwrap().status;
    let memory_before = peak_megabytes(&server);

    // With the writer held up, everything that is let in stays in memory.
    let lock = site.lock_database().await;
    // A busy machine can delay one reply, but a limit that is too long delays them all.
    let in_time = eventually("a refusal while WeChat still waits", async || {
        let sent = Instant::now();
        assert_eq!(status("shop", &small).await, 503);
        (sent.elapsed() < WECHAT_WAITS).then_some(())
    });
    let flood = async {
        // WeChat's request gets in first, which leaves it the longest wait.
        sleep(Duration::from_millis(200)).await;
        join_all((0..400).map(|_| status("web", &large))).await
    };
    let browse = async {
        sleep(Duration::from_secs(1)).await;
        join_all(["/", "/deliveries"].map(|path| ada.page(path))).await
    };
    let ((), statuses, _) = tokio::join!(in_time, flood, browse);
    drop(lock);

    assert_eq!(statuses.into_iter().find(|&status| status != 503), None);
    let growth = peak_megabytes(&server) - memory_before;
    println!("400 MB of requests took {growth} MB");
    assert!(growth < 150);
    // The writer may still be busy with what it had let in.
    for (source, webhook) in [("shop", &small), ("web", &large)] {
        eventually("intake", async || (status(source, webhook).await == 200).then_some(())).await;
    }
    assert_eq!(server.get("/stats").await["events"], 2);
    assert!(server.metrics().await[r#"delivery_seconds_count{source="web",outcome="unavailable"}"#] >= 400.0);
}

async fn an_unauthentic_flood_neither_fills_the_database_nor_fetches_keys(database: Database) {
    const KEPT_PER_CAUSE: usize = 500;
    let site = Site::new(database).await;
    let sources = site.stores.sources(site.database.folder()).unwrap();
    site.configure(sources.map(|source| source.with_api().to_string()).concat());
    let server = site.serve().await;
    let simulator::Stores { apple, google, wechat, stripe, api, .. } = &site.stores;
    let (push, payment) = (google.test(), wechat.signed_by(Key::Forged).pay(&wechat.order(9900)));
    let other_root = apple.signed_by(Chain::OtherRoot).test();
    let each = rounds(600, 5000);
    let started = Instant::now();

    // A key id that the desk has never seen is the cheapest way to ask for a fetch.
    let flood = (0..each).flat_map(|n| {
        [
            ("android", google.forge(&push, Some(&format!("key-{n}")))),
            ("shop", wechat.retry(&payment).with_header("wechatpay-serial", &format!("{n:040X}"))),
            ("ios", other_root.clone()),
            ("ios", Webhook::new(format!(r#"{{"signedPayload":"{n}"}}"#))),
            ("web", stripe.off_the_books().signed_with(&["whsec_guess"]).pay(&stripe.charge(499))),
        ]
    });
    let courier = &server.courier;
    stream::iter(flood)
        .for_each_concurrent(32, |(source, webhook)| async move {
            let reply = courier.send(source, &webhook).await.unwrap();
            assert!(reply.status.is_client_error(), "{source}: {reply:?}");
        })
        .await;

    let allowed = 4 + started.elapsed().as_secs() as usize / 10;
    for endpoint in [Endpoint::GoogleJwks, Endpoint::WeChatCertificates, Endpoint::AppleOcsp] {
        assert!(api.calls(endpoint) <= allowed, "{} calls to {endpoint:?}", api.calls(endpoint));
    }
    let db = Db::open(&site.database.url).await.unwrap();
    for (table, most) in
        [("deliveries", 5 * KEPT_PER_CAUSE), ("rejections", 5 * KEPT_PER_CAUSE), ("events", 0)]
    {
        let rows: usize = sql(format!("SELECT COUNT(*) FROM {table}")).one(&db).await.unwrap();
        assert!(rows <= most, "{table} has {rows} rows");
    }
    assert_eq!(server.get("/stats").await["rejected"], 5 * each);
    server.send("android", &push).await;
    server.send("shop", &wechat.pay(&wechat.order(9900))).await;
    server.send("ios", &apple.test()).await;
}

#[tokio::test]
async fn slow_clients_are_cut_off_and_hold_up_nobody() {
    let site = Site::new(Database::sqlite()).await;
    let server = site.serve().await;
    let post = |path| {
        let form = "content-type: application/x-www-form-urlencoded";
        format!("POST {path} HTTP/1.1\r\nhost: desk\r\n{form}\r\ncontent-length: 1000\r\n\r\n")
    };
    let clients = [
        (String::new(), "", ""),
        ("POST /webhooks/ios HTTP/1.1\r\nx-slow: ".to_owned(), "a", ""),
        (post("/webhooks/ios"), "", "HTTP/1.1 503"),
        (post("/webhooks/ios"), " ", "HTTP/1.1 503"),
        (post("/login"), "", "HTTP/1.1 4"),
        (post("/login"), "a", "HTTP/1.1 408"),
    ];

    let slow = join_all(clients.iter().map(async |(start, drip, expected)| {
        let ended = timeout(Duration::from_secs(120), drip_until_ended(&server, start, drip)).await;
        let reply = ended.unwrap_or_else(|_| panic!("{start:?} with {drip:?} each second was not cut off"));
        assert!(reply.starts_with(expected) && !reply.starts_with("HTTP/1.1 2"), "{start:?}: {reply}");
    }));
    let others = async {
        sleep(Duration::from_secs(1)).await;
        server.send("ios", &site.stores.apple.test()).await;
    };
    tokio::join!(slow, others);
}

#[tokio::test]
async fn a_body_that_is_cut_off_is_asked_for_again() {
    let site = Site::new(Database::sqlite()).await;
    let server = site.serve().await;
    let mut stream = connect(&server, &all_but_a_byte("/webhooks/ios", 1000)).await;
    stream.shutdown().await.unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await.unwrap();
    assert!(reply.starts_with("HTTP/1.1 503") && reply.contains("the body was cut off"), "{reply}");
}

#[tokio::test]
async fn stalled_uploads_leave_room_for_a_notification() {
    let site = Site::new(Database::sqlite()).await;
    // The soft limit is below the number of uploads, so the desk has to raise it.
    let mut command = Command::new("prlimit");
    command.args(["--nofile=512:", env!("CARGO_BIN_EXE_refund-desk"), "serve"]);
    command.current_dir(site.database.folder()).kill_on_drop(true);
    let server = site.serve_by(command).await;

    let mut stalled = Vec::new();
    for bytes in [1 << 20; 24].into_iter().chain([32 << 10; 900]) {
        stalled.push(connect(&server, &all_but_a_byte("/webhooks/ios", bytes)).await);
    }
    sleep(Duration::from_secs(1)).await;
    server.send("ios", &site.stores.apple.test()).await;
    assert!(!site.log().contains("too slowly"), "it got in only once the others had timed out");
}

#[tokio::test]
async fn a_stranger_cannot_make_the_desk_hold_a_large_form() {
    let site = Site::new(Database::sqlite()).await;
    let server = site.serve().await;
    let mut stream = connect(&server, &all_but_a_byte("/login", 40 << 10)).await;
    let mut status = [0; 12];
    stream.read_exact(&mut status).await.unwrap();
    assert_eq!(String::from_utf8_lossy(&status), "HTTP/1.1 413");
}

#[tokio::test]
async fn a_client_that_never_reads_is_cut_off_while_a_live_stream_goes_on() {
    let site = Site::new(Database::sqlite()).await;
    site.add_user("ada", "viewer").await;
    let server = site.serve().await;
    let mut live = server.sign_in("ada").await.get("/live").await;

    // The replies come to more than the kernel's buffers hold.
    let requests = "GET /assets/any/app_bg.wasm HTTP/1.1\r\nhost: desk\r\n\r\n".repeat(500);
    let mut unread = connect(&server, &requests).await;
    // Reading would unblock the server, so it takes a write to learn that the connection has gone.
    eventually("the cut", async || unread.write_all(b"\n").await.err()).await;

    let cut_ms = Clock::system().now_ms();
    server.send("ios", &site.stores.apple.test()).await;
    await_change(&mut live, cut_ms).await;
}

fn all_but_a_byte(path: &str, bytes: usize) -> String {
    let body = " ".repeat(bytes - 1);
    format!("POST {path} HTTP/1.1\r\nhost: desk\r\ncontent-length: {bytes}\r\n\r\n{body}")
}

async fn connect(server: &Server, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
    stream.write_all(start.as_bytes()).await.unwrap();
    stream
}

/// Sends `start` and then `drip` each second, until the server closes the connection. Returns what it said.
async fn drip_until_ended(server: &Server, start: &str, drip: &str) -> String {
    let mut stream = connect(server, start).await;
    let mut reply = Vec::new();
    while timeout(Duration::from_secs(1), stream.read_to_end(&mut reply)).await.is_err() {
        stream.write_all(drip.as_bytes()).await.ok();
    }
    String::from_utf8_lossy(&reply).into_owned()
}

fn peak_megabytes(server: &Server) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id().unwrap())).unwrap();
    let kilobytes = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    kilobytes.parse::<u64>().unwrap() / 1000
}
