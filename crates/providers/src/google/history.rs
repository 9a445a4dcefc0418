//! The list of voided purchases.

use std::time::Duration;

use model::{ChargeId, DAY, Environment, Fact, Finding, HOUR, Origin, Report, Timestamp, Void};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    api::Api,
    translate::{report, void_lookup},
};
use crate::{
    ApiError, Found, HistoryPage, HistoryQuery,
    transport::segment,
    wire::{Count, Id, UnixMillis, parse},
};

/// Without these two, Google leaves out subscriptions and partial refunds.
const PATH: &str = "/purchases/voidedpurchases?type=1&includeQuantityBasedPartialRefund=true";
/// The quota is 30 calls in any 30 seconds.
const PAUSE: Duration = Duration::from_millis(1100);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Page {
    voided_purchases: Vec<Box<RawValue>>,
    token_pagination: Pagination,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pagination {
    next_page_token: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    purchase_token: Id,
    order_id: Id,
    voided_time_millis: UnixMillis,
    /// Absent when all that was left is voided.
    voided_quantity: Option<Count>,
}

pub(super) async fn page(api: &Api, query: &HistoryQuery, now: Timestamp) -> Result<HistoryPage, ApiError> {
    let (start, end) = (query.since.max(now - 30 * DAY + HOUR), query.until.min(now));
    let path = match &query.cursor {
        _ if query.environment == Environment::Sandbox => return Ok(HistoryPage::empty(end)),
        Some(token) => format!("{PATH}&token={}", segment(token)),
        None if start >= end => return Ok(HistoryPage::empty(query.since)),
        None => format!("{PATH}&startTime={}&endTime={}", start.millis(), end.millis()),
    };
    let page: Page = api.get(&path, now).await?;
    let found = page.voided_purchases.iter().map(|row| {
        match parse::<Row>("a voided purchase", row.get().as_bytes()) {
            Ok(row) => Found::Report(row.report()),
            Err(puzzle) => Found::Unusable(puzzle.to_string()),
        }
    });
    Ok(HistoryPage {
        called: true,
        found: found.collect(),
        next: page.token_pagination.next_page_token.filter(|token| !token.is_empty()),
        pause: PAUSE,
        // The list goes by when Google's systems saw a void, so windows overlap.
        complete_until: end.min(now - HOUR).max(query.since),
    })
}

pub(super) async fn check(api: &Api, now: Timestamp) -> Result<(), ApiError> {
    api.get::<Page>(&format!("{PATH}&maxResults=1"), now).await.map(drop)
}

impl Row {
    fn report(self) -> Report {
        let (charge, at): (ChargeId, _) = (self.order_id.to(), self.voided_time_millis.0);
        let void =
            if self.voided_quantity.is_some_and(|Count(items)| items > 0) { Void::Part } else { Void::Whole };
        let findings = vec![void_lookup(&charge, &void, at), Finding::Void(void)];
        report(self.purchase_token.to(), Fact::new(at, Origin::Lookup, Some(charge), findings))
    }
}
