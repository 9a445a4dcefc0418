//! Whether anything slows down as the database grows.
//!
//! The destination is dead throughout, so the pages also face a backlog of every effect.

use std::{fs, iter, net::SocketAddr, path::PathBuf, time::Instant};

use anyhow::{Context, ensure};
use clap::ValueEnum;
use simulator::{Courier, Webhook, apple::Apple};
use uuid::Uuid;

use super::intake::Run;
use crate::{
    Bench,
    database::Engine,
    desk::{Desk, Site, on_new_desk},
    process::Process,
    reads::{self, Landmarks},
    receiver,
    report::Table,
    workload::{Batch, Workload},
};

/// Deliveries signed and held in memory at a time.
const CHUNK: usize = 20_000;
const LANDMARKS_FILE: &str = "landmarks.json";

pub async fn run(bench: &Bench) -> anyhow::Result<()> {
    let sizes = &bench.options.sizes;
    ensure!(sizes.is_sorted() && sizes[0] >= 1000, "--sizes must rise, from 1000 or more");
    for &engine in &bench.options.engines {
        let scratch = tempfile::tempdir()?;
        let folder = match kept_folder(bench, engine) {
            None => scratch.path().to_owned(),
            Some(folder) => {
                ensure!(!folder.exists(), "{} exists already", folder.display());
                fs::create_dir_all(&folder)?;
                folder.canonicalize()?
            }
        };
        let dead = receiver::dead()?;
        let destination = Some(dead.local_addr()?);
        let (site, database) = Site::create(bench, engine, &folder, destination).await?;
        site.add_admin().await?;
        let mut desk = site.serve().await?;
        desk.sign_in().await?;
        grow(&site, &mut desk, engine, destination).await?;
        long_jobs(&site, &desk, engine).await?;
        let events = desk.events as f64;
        desk.process.terminate().await?;
        println!("{engine} then takes {:.0} bytes for each event.\n", database.bytes().await? / events);
        if bench.options.keep.is_none() {
            database.remove().await?;
        }
    }
    Ok(())
}

pub async fn read_again(bench: &Bench) -> anyhow::Result<()> {
    for &engine in &bench.options.engines {
        let folder = kept_folder(bench, engine).context("`reads` needs the --keep that `scale` was given")?;
        let file = folder.join(LANDMARKS_FILE);
        let landmarks = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let mut desk = Site { bench, folder }.serve().await?;
        desk.sign_in().await?;
        let mut table = Table::new(format!("Reads on {engine}"));
        reads::measure(bench, &desk, &serde_json::from_slice(&landmarks)?, &mut table, "p95, ms").await?;
        println!("{table}");
        desk.process.terminate().await?;
    }
    Ok(())
}

fn kept_folder(bench: &Bench, engine: Engine) -> Option<PathBuf> {
    Some(bench.options.keep.as_ref()?.join(engine.to_possible_value()?.get_name()))
}

async fn grow(
    site: &Site<'_>,
    desk: &mut Desk<'_>,
    engine: Engine,
    destination: Option<SocketAddr>,
) -> anyhow::Result<()> {
    let bench = site.bench;
    let sizes = &bench.options.sizes;
    let (landmarks, repeated) = plant(bench, desk, sizes[0]).await?;
    fs::write(site.folder.join(LANDMARKS_FILE), serde_json::to_vec_pretty(&landmarks)?)?;

    let mut rates = Table::new(format!("Deliveries a second on {engine}, by deliveries stored"));
    let mut times = Table::new(format!("Reads on {engine}: p95 in ms, by deliveries stored"));
    let mut workload = Workload::new(bench.stores.apple.off_the_books());
    let mut copies = 0;
    for &size in sizes {
        // One event accounts for a tenth of the deliveries.
        desk.send(&Batch::repeating(&repeated.requests, size / 10 - copies)).await?;
        copies = size / 10;
        fill(desk, &mut workload, size).await?;
        let column = size.to_string();
        reads::measure(bench, desk, &landmarks, &mut times, &column).await?;
        // By turns, since a machine's speed drifts in the minutes that filling takes.
        for _ in 0..bench.options.repeats.get() {
            on_new_desk(bench, engine, destination, async |empty| {
                rates.add(&column, "An empty desk", Run::of_apple(bench).rate(empty).await?);
                Ok(())
            })
            .await?;
            rates.add(&column, "This desk", Run::sign(&mut workload, bench.count()).rate(desk).await?);
        }
        desk.check_stats().await?;
    }
    let [smallest, largest] = [0, sizes.len() - 1].map(|n| sizes[n].to_string());
    rates.add_ratio("Full over empty", "This desk", "An empty desk");
    times.add_ratio("Growth", &largest, &smallest);
    println!("{rates}\n{times}");
    Ok(())
}

async fn fill(desk: &mut Desk<'_>, workload: &mut Workload<Apple>, size: usize) -> anyhow::Result<()> {
    while desk.deliveries < size {
        let count = ((size - desk.deliveries) * 10).div_ceil(11).min(CHUNK);
        desk.send(&workload.subscribers_for(count)).await?;
        let rate = desk.send(&workload.mix(count)).await?.per_second();
        eprintln!("{} of {size} deliveries stored, at {rate:.0} a second", desk.deliveries);
    }
    Ok(())
}

/// Sends the awkward shapes first, so that all that follows buries them. From a `size` of 100,000, they are a
/// purchase with 5,000 events and 10,000 open evidence requests. Also returns the event to be repeated.
async fn plant(bench: &Bench, desk: &mut Desk<'_>, size: usize) -> anyhow::Result<(Landmarks, Batch)> {
    let (apple, wechat) = (bench.stores.apple.off_the_books(), bench.stores.wechat.off_the_books());
    let [customer, long_customer] = [(); 2].map(|()| Uuid::new_v4().to_string());
    let coins = || apple.consumable("coins.100", 4990);

    let (plain, stormy) = (apple.consumable("rare", 990).customer(&customer), coins());
    desk.send_on(
        &Batch::of("ios", [apple.buy(&plain), apple.refund(&plain), apple.reverse_refund(&plain)]),
        1,
    )
    .await?;
    let repeated = Batch::of("ios", [apple.refund(&stormy)]);
    desk.send(&repeated).await?;
    let junk = Courier::new(format!("http://{}", desk.address)).send("ios", &Webhook::new("{}")).await?;
    ensure!(junk.status.is_client_error(), "junk was answered with {}", junk.status);
    let abnormal = iter::repeat_with(|| wechat.abnormal(&wechat.order(9900).refund(9900)));
    desk.send(&Batch::of("shop", abnormal.take(size / 200))).await?;

    let long = apple.subscription("daily", 990).customer(&long_customer);
    let renewals =
        iter::successors(Some((long.clone(), apple.buy(&long))), |(last, _)| Some(apple.renew(last)));
    let renewals = Batch::of("ios", renewals.map(|(_, webhook)| webhook).take((size / 20).min(5000)));
    let rate = desk.send(&renewals).await?.per_second();
    eprintln!("{} events of one purchase stored, at {rate:.0} a second", renewals.events);
    let prompts = iter::repeat_with(|| apple.request_consumption(&coins()));
    desk.send(&Batch::of("ios", prompts.take((size / 10).min(10_000)))).await?;

    let landmarks = Landmarks {
        charge: plain.transaction_id,
        customer,
        long_charge: long.transaction_id,
        long_customer,
        repeated_charge: stormy.transaction_id,
    };
    Ok((landmarks, repeated))
}

async fn long_jobs(site: &Site<'_>, desk: &Desk<'_>, engine: Engine) -> anyhow::Result<()> {
    const MEMORY: &str = "Peak memory, MB";
    let mut table = Table::new(format!("Long jobs on {engine}, with {} deliveries stored", desk.deliveries));
    table.add("`serve`, up to now", MEMORY, desk.process.peak_megabytes());

    desk.process.forget_peak()?;
    let started = Instant::now();
    let (mut export, mut lines) = (desk.get(reads::EXPORT).await?, 0);
    while let Some(chunk) = export.chunk().await? {
        lines += chunk.iter().filter(|&&byte| byte == b'\n').count();
    }
    let name = format!("`serve`, exporting {lines} lines of CSV");
    table.add(&name, MEMORY, desk.process.peak_megabytes());
    table.add(&name, "Seconds", started.elapsed().as_secs_f64());

    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("backup.db").display().to_string();
    let backup = (engine == Engine::Sqlite).then(|| vec!["backup", &copy]);
    for arguments in iter::once(vec!["verify"]).chain(backup) {
        let (name, started) = (format!("`{}`", arguments[0]), Instant::now());
        let peak = Process::spawn(&mut site.command(&arguments))?.finish().await;
        table.add(&name, MEMORY, peak.with_context(|| format!("{name} failed"))?);
        table.add(&name, "Seconds", started.elapsed().as_secs_f64());
    }
    println!("{table}");
    Ok(())
}
