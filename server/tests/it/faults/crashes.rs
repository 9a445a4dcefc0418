//! Each drill ends by checking that nothing acknowledged was lost and that every effect arrived once.

use testkit::{Database, on_both, rounds};

use super::{disk::Disk, drill::Drill, postgres::Postgres};
use crate::harness::{Server, eventually};

on_both!(
    kills_under_load_lose_nothing,
    an_instance_finishes_the_work_of_one_that_was_killed,
    a_locked_database_gives_503_until_it_is_free,
);

async fn kills_under_load_lose_nothing(database: Database) {
    let drill = Drill::start(database).await;
    for _ in 0..rounds(8, 200) {
        let server = drill.site.serve().await;
        drill.aim_at(&[&server]);
        drill.run_a_while().await;
        drill.kill(server).await;
    }
    let server = drill.site.serve().await;
    drill.finish(server).await;
}

async fn an_instance_finishes_the_work_of_one_that_was_killed(database: Database) {
    let drill = Drill::start(database).await;
    let mut survivor = drill.site.serve().await;
    for _ in 0..rounds(3, 50) {
        let newcomer = drill.site.serve().await;
        drill.aim_at(&[&survivor, &newcomer]);
        drill.run_a_while().await;
        drill.kill(std::mem::replace(&mut survivor, newcomer)).await;
        drill.run_a_while().await;
    }
    drill.finish(survivor).await;
}

async fn a_locked_database_gives_503_until_it_is_free(database: Database) {
    let drill = Drill::start(database).await;
    let server = drill.site.serve().await;
    drill.aim_at(&[&server]);
    drill.run_a_while().await;

    let lock = drill.site.lock_database().await;
    assert_refuses(&drill, &server).await;
    drop(lock);

    drill.run_a_while().await;
    drill.finish(server).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_stopped_postgres_gives_503_until_it_is_back() {
    let postgres = Postgres::start().await;
    let drill = Drill::start(postgres.database()).await;
    let server = drill.site.serve().await;
    drill.aim_at(&[&server]);
    // `immediate` is a crash, from which PostgreSQL recovers by its log.
    for mode in ["immediate", "fast"].into_iter().cycle().take(rounds(2, 20)) {
        drill.run_a_while().await;
        postgres.control(&["stop", "--mode", mode]).await;
        assert_refuses(&drill, &server).await;
        postgres.control(&["start"]).await;
    }
    drill.run_a_while().await;
    drill.finish(server).await;
    postgres.remove().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_full_disk_under_sqlite_gives_503_until_there_is_room() {
    let drill = Drill::start(Database::sqlite()).await;
    let (server, disk) = Disk::serve(&drill.site).await;
    drill.aim_at(&[&server]);
    for _ in 0..rounds(3, 50) {
        drill.run_a_while().await;
        // Some way into a later commit, so that it is torn. A full log is about to start again from the top.
        let log = drill.site.file("desk.db-wal").metadata().unwrap().len().min(40 << 20);
        let limit = log as usize + drill.random(0..500_000);
        drill.expect_refusal(disk.limit_files(limit)).await;
        disk.limit_files(0).await;
        assert_refuses(&drill, &server).await;
        disk.limit_files("unlimited").await;
    }
    drill.run_a_while().await;
    drill.finish(server).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_full_disk_under_postgres_loses_nothing() {
    let postgres = Postgres::start().await;
    let drill = Drill::start(postgres.database()).await;
    let server = drill.site.serve().await;
    drill.aim_at(&[&server]);
    drill.run_a_while().await;

    drill.aim_at(&[]);
    postgres.restart_with_room(500_000 + drill.random(0..500_000)).await;
    drill.aim_at(&[&server]);
    eventually("the disk's filling up", async || postgres.log().contains("File too large").then_some(()))
        .await;
    postgres.restart().await;

    drill.run_a_while().await;
    drill.finish(server).await;
    postgres.remove().await;
}

/// A delivery gets 503, and the load balancer is told that the desk is up but not ready.
async fn assert_refuses(drill: &Drill, server: &Server) {
    let webhook = drill.site.stores.apple.test();
    let status = async |path| server.stranger().get(path).await.status().as_u16();
    let (delivery, ready, up) =
        tokio::join!(server.courier.send("ios", &webhook), status("/readyz"), status("/healthz"));
    assert_eq!((delivery.unwrap().status.as_u16(), ready, up), (503, 503, 200));
}
