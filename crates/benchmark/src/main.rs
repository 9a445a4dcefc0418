//! Measures the `refund-desk` binary over HTTP and prints Markdown tables. `scripts/bench` runs it.

mod database;
mod desk;
mod load;
mod peer;
mod process;
mod reads;
mod receiver;
mod report;
mod scenarios;
mod workload;

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, bail};
use clap::{Parser, ValueEnum};
use simulator::{Clock, Stores};

use crate::database::Engine;

#[derive(Parser)]
#[command(about)]
struct Options {
    #[arg(default_values = ["intake", "stores", "storm", "effects", "scale"])]
    scenarios: Vec<Scenario>,
    /// The databases to run on
    #[arg(long = "database", value_delimiter = ',', default_value = "sqlite,postgres")]
    engines: Vec<Engine>,
    /// Deliveries in each timed run. A run on one connection sends a tenth of them
    #[arg(long, default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(100..))]
    count: u32,
    /// Runs of each measurement; the median is shown
    #[arg(long, default_value = "3")]
    repeats: NonZeroUsize,
    /// Keep-alive connections
    #[arg(long, default_value = "64")]
    connections: NonZeroUsize,
    /// The numbers of stored deliveries at which `scale` measures, smallest first
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000")]
    sizes: Vec<usize>,
    /// Requests for each page and API read
    #[arg(long, default_value = "40")]
    samples: NonZeroUsize,
    /// Also run `intake` on a server that you start, once you have been shown the root certificate to trust
    #[arg(long, value_name = "URL")]
    against: Vec<url::Url>,
    /// Also run `intake` on the server that this shell command starts. {port}, {database_url}, {root},
    /// {bundle_id} and {app_apple_id} are filled in
    #[arg(long, value_name = "COMMAND")]
    against_command: Vec<String>,
    /// Keep the largest desk that `scale` fills in FOLDER/sqlite and FOLDER/postgres, for profiling and for `reads`
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// A PostgreSQL server on which databases may be created. Name your own to keep one
    #[arg(long, value_name = "URL", env = "TEST_POSTGRES_URL")]
    postgres: Option<url::Url>,
    /// The binary to measure [default: the refund-desk beside this program]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    /// Apple's notifications, on many connections and on one
    Intake,
    /// Apple's, Google's and WeChat's notifications side by side
    Stores,
    /// Byte-identical repeats
    Storm,
    /// Effects to a healthy receiver, and intake beside a dead one
    Effects,
    /// Intake, pages, API reads and long commands as the database grows
    Scale,
    /// The pages and API reads alone, on what `scale --keep` left
    Reads,
}

/// What every scenario works with.
struct Bench {
    options: Options,
    binary: PathBuf,
    stores: Stores,
    http: reqwest::Client,
}

impl Bench {
    fn count(&self) -> usize {
        self.options.count as usize
    }

    fn postgres(&self) -> anyhow::Result<&url::Url> {
        self.options.postgres.as_ref().context("no PostgreSQL; use scripts/bench or pass --postgres")
    }

    async fn run(&self) -> anyhow::Result<()> {
        println!("{}\n", report::machine()?);
        for scenario in &self.options.scenarios {
            match scenario {
                Scenario::Intake => scenarios::intake::apple(self).await,
                Scenario::Stores => scenarios::intake::stores(self).await,
                Scenario::Storm => scenarios::intake::storm(self).await,
                Scenario::Effects => scenarios::effects::run(self).await,
                Scenario::Scale => scenarios::scale::run(self).await,
                Scenario::Reads => scenarios::scale::read_again(self).await,
            }?;
        }
        Ok(())
    }
}

// One thread, because the load shares its cores with the server.
#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let binary = options.binary.clone().unwrap_or(std::env::current_exe()?.with_file_name("refund-desk"));
    let bench = Bench {
        binary: binary.canonicalize().with_context(|| format!("cannot find {}", binary.display()))?,
        options,
        stores: Stores::start(Clock::system()).await?,
        http: reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build()?,
    };
    tokio::select! {
        outcome = bench.run() => outcome,
        _ = tokio::signal::ctrl_c() => bail!("interrupted"),
    }
}
