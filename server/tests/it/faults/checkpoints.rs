//! Faults while SQLite's log is being moved into the database file.

use std::{fs::File, io::Read, time::Duration};

use desk::db::{Db, sql};
use testkit::{Database, rounds};
use tokio::time::{sleep, timeout};

use super::{disk::Disk, drill::Drill};
use crate::harness::{Site, eventually};

const DATABASE: &str = "desk.db";
const LOG: &str = "desk.db-wal";
const FULL_LOG_BYTES: usize = 50_000_000;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn kills_during_a_checkpoint_lose_nothing() {
    let drill = Drill::start(Database::sqlite()).await;
    let mut server = drill.site.serve().await;
    drill.aim_at(&[&server]);
    let (mut in_time, mut late) = (0, 0);
    while in_time < rounds(2, 20) {
        drill.run_a_while().await;
        let part_way = file_bytes(&drill.site, DATABASE) + drill.random(1..FULL_LOG_BYTES);
        let log = fill_log(&drill.site).await;
        let moving = async {
            while file_bytes(&drill.site, DATABASE) < part_way {
                sleep(Duration::from_millis(1)).await;
            }
        };
        timeout(Duration::from_secs(120), moving).await.expect("a checkpoint begins");
        drill.kill(server).await;
        if log_salt(&drill.site) == log {
            in_time += 1;
        } else {
            late += 1;
        }
        assert!(late < 10, "the checkpoints keep ending before the kill");

        server = drill.site.serve().await;
        drill.aim_at(&[&server]);
        await_another_log(&drill.site, log).await;
    }
    assert_whole(&drill.site).await;
    drill.finish(server).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_disk_that_fills_during_a_checkpoint_loses_nothing() {
    let drill = Drill::start(Database::sqlite()).await;
    let (server, disk) = Disk::serve(&drill.site).await;
    drill.aim_at(&[&server]);
    await_another_log(&drill.site, fill_log(&drill.site).await).await;

    // The file is now as large as a log, so there is room for the next log but not for all its pages.
    disk.limit_files(file_bytes(&drill.site, DATABASE) + FULL_LOG_BYTES * 4 / 5).await;
    let log = fill_log(&drill.site).await;
    eventually("a failed checkpoint", async || drill.site.log().contains("could not move").then_some(()))
        .await;
    disk.limit_files("unlimited").await;

    await_another_log(&drill.site, log).await;
    assert_whole(&drill.site).await;
    drill.finish(server).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_log_starts_over_under_two_busy_instances() {
    let drill = Drill::start(Database::sqlite()).await;
    let (first, second) = (drill.site.serve().await, drill.site.serve().await);
    drill.aim_at(&[&first, &second]);
    drill.run_a_while().await;
    await_another_log(&drill.site, fill_log(&drill.site).await).await;
    drill.kill(first).await;
    drill.finish(second).await;
}

/// Does in a moment what takes thousands of deliveries. Returns the log's salt.
async fn fill_log(site: &Site) -> [u8; 4] {
    let (mut tx, db) = site.lock_database().await;
    sql("CREATE TABLE IF NOT EXISTS ballast (bytes BLOB)").run(&mut tx).await.unwrap();
    sql("INSERT INTO ballast VALUES (zeroblob($1))").bind(FULL_LOG_BYTES).run(&mut tx).await.unwrap();
    let salt = log_salt(site);
    tx.commit().await.unwrap();
    // With no connection left after a kill, the next start has to recover.
    db.close().await;
    salt
}

async fn await_another_log(site: &Site, salt: [u8; 4]) {
    eventually("the log's starting over", async || {
        // At twice its full size, SQLite would move it unaided.
        assert!(file_bytes(site, LOG) < FULL_LOG_BYTES * 9 / 5, "the log was left to grow");
        (log_salt(site) != salt).then_some(())
    })
    .await;
}

/// It changes whenever the log starts over.
fn log_salt(site: &Site) -> [u8; 4] {
    let mut header = [0; 20];
    File::open(site.file(LOG)).unwrap().read_exact(&mut header).unwrap();
    *header.last_chunk().unwrap()
}

fn file_bytes(site: &Site, name: &str) -> usize {
    site.file(name).metadata().unwrap().len() as usize
}

async fn assert_whole(site: &Site) {
    let db = Db::open(&site.database.url).await.unwrap();
    assert_eq!(sql("PRAGMA integrity_check").all::<String>(&db).await.unwrap(), ["ok"]);
    db.close().await;
}
