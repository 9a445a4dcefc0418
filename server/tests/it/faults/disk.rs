//! A limit on the size of a server's files, which stands in for a full disk.

use std::fmt::Display;

use tokio::process::Command;

use crate::harness::{Server, Site};

pub struct Disk {
    pid: u32,
}

impl Disk {
    pub async fn serve(site: &Site) -> (Server, Self) {
        // With the signal ignored, a write beyond the limit fails as it would on a full disk.
        let mut command = Command::new("sh");
        command.args(["-c", r#"trap '' XFSZ; exec "$0" serve"#, env!("CARGO_BIN_EXE_refund-desk")]);
        command.current_dir(site.database.folder()).kill_on_drop(true);
        let server = site.serve_by(command).await;
        let pid = server.process.id().unwrap();
        (server, Self { pid })
    }

    pub async fn limit_files(&self, bytes: impl Display) {
        let limit = [format!("--pid={}", self.pid), format!("--fsize={bytes}:")];
        assert!(Command::new("prlimit").args(limit).status().await.unwrap().success());
    }
}
