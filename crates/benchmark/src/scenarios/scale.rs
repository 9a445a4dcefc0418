//! Whether anything slows down as the database grows.
//!
//! The destination is dead throughout, so the pages also face a backlog of every effect.

use std::{
    fs, iter,
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Context, ensure};
use clap::ValueEnum;
use simulator::{Courier, Webhook, apple::Apple};
use uuid::Uuid;

use super::intake::Run;
use crate::{
    Bench,
    database::{Database, Engine},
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

/// A desk that has been filled to one of the sizes.
struct Filled<'a> {
    size: String,
    site: Site<'a>,
    database: Database,
    desk: Desk<'a>,
    landmarks: Landmarks,
    workload: Workload<Apple>,
}

/// Every size has a desk of its own, and they are timed by turns, since a machine's speed drifts.
pub async fn run(bench: &Bench) -> anyhow::Result<()> {
    let sizes = &bench.options.sizes;
    ensure!(sizes.is_sorted_by(|a, b| a < b) && sizes[0] >= 1000, "--sizes must rise, from 1000 or more");
    for &engine in &bench.options.engines {
        let (scratch, dead) = (tempfile::tempdir()?, receiver::dead()?);
        let kept = kept_folder(bench, engine);
        if let Some(kept) = &kept {
            ensure!(!kept.exists(), "{} exists already", kept.display());
        }
        let mut desks = Vec::new();
        for (n, &size) in sizes.iter().enumerate() {
            let kept = kept.clone().filter(|_| n + 1 == sizes.len());
            let folder = kept.unwrap_or_else(|| scratch.path().join(size.to_string()));
            desks.push(Filled::new(bench, engine, &folder, dead.local_addr()?, size).await?);
        }
        time_reads(bench, engine, &desks).await?;
        time_intake(bench, engine, dead.local_addr()?, &mut desks).await?;

        let Filled { site, database, desk, .. } = desks.pop().expect("there is a size");
        for smaller in desks {
            smaller.desk.process.terminate().await?;
            smaller.database.remove().await?;
        }
        long_jobs(&site, &desk, engine).await?;
        let events = desk.events as f64;
        desk.process.terminate().await?;
        println!("{engine} then takes {:.0} bytes for each event.\n", database.bytes().await? / events);
        if kept.is_none() {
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
        reads::measure(bench, &[("p95, ms", &desk, &serde_json::from_slice(&landmarks)?)], &mut table)
            .await?;
        println!("{table}");
        desk.process.terminate().await?;
    }
    Ok(())
}

fn kept_folder(bench: &Bench, engine: Engine) -> Option<PathBuf> {
    Some(bench.options.keep.as_ref()?.join(engine.to_possible_value()?.get_name()))
}

impl<'a> Filled<'a> {
    async fn new(
        bench: &'a Bench,
        engine: Engine,
        folder: &Path,
        destination: SocketAddr,
        size: usize,
    ) -> anyhow::Result<Self> {
        fs::create_dir_all(folder)?;
        let (site, database) =
            Site::create(bench, engine, &folder.canonicalize()?, Some(destination)).await?;
        site.add_admin().await?;
        let mut desk = site.serve().await?;
        desk.sign_in().await?;

        let (landmarks, repeated) = plant(bench, &mut desk, bench.options.sizes[0]).await?;
        fs::write(folder.join(LANDMARKS_FILE), serde_json::to_vec_pretty(&landmarks)?)?;
        // One event accounts for a tenth of the deliveries.
        desk.send(&Batch::repeating(&repeated.requests, size / 10)).await?;
        let mut workload = Workload::new(bench.stores.apple.off_the_books());
        fill(&mut desk, &mut workload, size).await?;
        Ok(Self { size: size.to_string(), site, database, desk, landmarks, workload })
    }
}

async fn time_reads(bench: &Bench, engine: Engine, desks: &[Filled<'_>]) -> anyhow::Result<()> {
    let mut table = Table::new(format!("Reads on {engine}: p95 in ms, by deliveries stored"));
    let columns = Vec::from_iter(desks.iter().map(|it| (it.size.as_str(), &it.desk, &it.landmarks)));
    reads::measure(bench, &columns, &mut table).await?;
    table.add_ratio("Growth", &desks[desks.len() - 1].size, &desks[0].size);
    println!("{table}");
    Ok(())
}

async fn time_intake(
    bench: &Bench,
    engine: Engine,
    destination: SocketAddr,
    desks: &mut [Filled<'_>],
) -> anyhow::Result<()> {
    let mut table = Table::new(format!("Deliveries a second on {engine}, by deliveries stored"));
    for Filled { size, desk, workload, .. } in desks {
        for _ in 0..bench.options.repeats.get() {
            on_new_desk(bench, engine, Some(destination), async |empty| {
                table.add(size, "An empty desk", Run::of_apple(bench).rate(empty).await?);
                Ok(())
            })
            .await?;
            table.add(size, "This desk", Run::sign(workload, bench.count()).rate(desk).await?);
        }
        desk.check_stats().await?;
    }
    table.add_ratio("Full over empty", "This desk", "An empty desk");
    println!("{table}");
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
