//! Every page, search and API read that is timed.

use std::time::Instant;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::{Bench, desk::Desk, load::Timings, report::Table};

pub const EXPORT: &str = "/reports/finance.csv?from=2020-01-01";

/// A name and a path, in which `{field}` stands for one of the [`Landmarks`]. `A > B` is the first link on page
/// A that starts with B. In a list that runs from new to old, `before=0` is the very last page.
const READS: &[(&str, &str)] = &[
    ("Overview", "/"),
    ("Evidence requests", "/evidence"),
    ("Evidence requests, deep page", "/evidence?before=9000000000000_0"),
    ("Evidence requests, rare state", "/evidence?state=answered"),
    ("An evidence request", "/evidence/1"),
    ("Reviews", "/reviews"),
    ("Reviews, rare owner", "/reviews?owner=mine"),
    ("A review", "/reviews/1"),
    ("Refunds", "/refunds"),
    ("Refunds, last page", "/refunds?before=0_0"),
    ("Refunds, rare state", "/refunds?state=reversed"),
    ("Refunds, rare source", "/refunds?source=shop"),
    ("Refunds, empty combination", "/refunds?source=shop&state=granted"),
    ("Reports", "/reports"),
    ("Reports, rare product", "/reports?product=rare"),
    ("Search that finds nothing", "/search?q=2000000000000000"),
    ("Search, then a purchase", "/search?q={charge}"),
    ("Search, then the longest purchase", "/search?q={long_charge}"),
    ("Search, then the purchase of the most repeated event", "/search?q={repeated_charge}"),
    ("Search, then a customer", "/search?q={customer}"),
    ("Search, then the customer of the longest purchase", "/search?q={long_customer}"),
    ("Effects", "/effects"),
    ("Effects, last page", "/effects?before=0"),
    ("Effects, failing", "/effects?show=failing"),
    ("Effects, parked", "/effects?show=parked"),
    ("Effects, withheld", "/effects?show=withheld"),
    ("Reconciliation", "/reconciliation"),
    ("Alerts", "/alerts"),
    ("Deliveries", "/deliveries"),
    ("Deliveries, last page", "/deliveries?before=0"),
    ("Deliveries, duplicates", "/deliveries?outcome=duplicate"),
    ("Deliveries, rare type", "/deliveries?type=REFUND_REVERSED"),
    ("Deliveries, rare source", "/deliveries?source=shop"),
    ("Deliveries, rare outcome", "/deliveries?outcome=rejected"),
    ("A delivery", "/deliveries > /deliveries/"),
    (
        "A delivery of the most repeated event",
        "/deliveries?type=REFUND&outcome=duplicate&before=0 > /deliveries/",
    ),
    ("Sources", "/sources"),
    ("Team", "/team"),
    ("Audit log", "/audit"),
    ("Account", "/account"),
    ("API: stats", "/api/v1/stats"),
    ("API: a charge", "/api/v1/charges/ios/{charge}"),
    ("API: a charge of the longest purchase", "/api/v1/charges/ios/{long_charge}"),
    ("API: a customer", "/api/v1/customers/{customer}"),
    ("API: the customer of the longest purchase", "/api/v1/customers/{long_customer}"),
    ("API: effects", "/api/v1/effects"),
    ("API: effects, past the end", "/api/v1/effects?after=1000000000"),
    ("API: effects, rare environment", "/api/v1/effects?environment=sandbox"),
    ("API: open evidence requests", "/api/v1/evidence-requests?state=open"),
    ("API: evidence requests, rare state", "/api/v1/evidence-requests?state=answered"),
    ("API: open reviews", "/api/v1/reviews?state=open"),
];

/// Ids among the oldest in the database.
#[derive(Serialize, Deserialize)]
pub struct Landmarks {
    pub charge: String,
    pub customer: String,
    /// Of the purchase with the most events.
    pub long_charge: String,
    pub long_customer: String,
    /// Of the event with the most duplicates.
    pub repeated_charge: String,
}

/// Adds each read's p95 to each desk's column. The desks take turns at every request.
pub async fn measure(
    bench: &Bench,
    columns: &[(&str, &Desk<'_>, &Landmarks)],
    table: &mut Table,
) -> anyhow::Result<()> {
    for (name, route) in READS {
        let mut timed = Vec::new();
        for (column, desk, landmarks) in columns {
            timed.push((column, desk, resolve(desk, landmarks, route).await?, Vec::new()));
        }
        for _ in 0..bench.options.samples.get() {
            for (_, desk, path, each) in &mut timed {
                let asked = Instant::now();
                desk.get(path).await?.bytes().await?;
                each.push(asked.elapsed());
            }
        }
        for (column, _, _, each) in timed {
            let total = each.iter().sum();
            table.add(name, column, Timings::new(each, total).percentile_ms(95));
        }
    }
    Ok(())
}

async fn resolve(desk: &Desk<'_>, landmarks: &Landmarks, route: &str) -> anyhow::Result<String> {
    let Landmarks { charge, customer, long_charge, long_customer, repeated_charge } = landmarks;
    let route = route
        .replace("{charge}", charge)
        .replace("{customer}", customer)
        .replace("{long_charge}", long_charge)
        .replace("{long_customer}", long_customer)
        .replace("{repeated_charge}", repeated_charge);
    let mut steps = route.split(" > ");
    let mut path = steps.next().unwrap_or_default().to_owned();
    for start in steps {
        let page = desk.get(&path).await?.text().await?;
        let mut links = page.split("href=\"").skip(1).filter_map(|rest| rest.split('"').next());
        let link = links.find(|link| link.starts_with(start));
        path = link.with_context(|| format!("{path} has no link to {start}"))?.replace("&amp;", "&");
    }
    Ok(path)
}
