//! Every notification that Apple sent or tried to send.

use std::time::Duration;

use http::Method;
use model::{DAY, Environment, HOUR, MINUTE, Timestamp};
use serde::Deserialize;
use serde_json::json;

use super::Apple;
use crate::{ApiError, Found, HistoryPage, HistoryQuery, transport::segment};

pub(super) const PATH: &str = "/inApps/v1/notifications/history";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    #[serde(default)]
    notification_history: Vec<Entry>,
    #[serde(default)]
    has_more: bool,
    pagination_token: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(default)]
    signed_payload: String,
}

pub(super) async fn page(
    apple: &Apple,
    query: &HistoryQuery,
    now: Timestamp,
) -> Result<HistoryPage, ApiError> {
    // Half of the 50 calls a second that production allows, and of the sandbox's 5.
    let (kept, pause) = match query.environment {
        Environment::Production => (180 * DAY, Duration::from_millis(40)),
        Environment::Sandbox => (30 * DAY, Duration::from_millis(400)),
    };
    // Apple wants the same dates with each page, so the cursor carries the start that was settled on.
    let resumed = query.cursor.as_deref().and_then(|cursor| {
        let (start, token) = cursor.split_once(':')?;
        Some((
            Timestamp::from_millis(start.parse().ok()?),
            format!("{PATH}?paginationToken={}", segment(token)),
        ))
    });
    let (start, path) = resumed.unwrap_or_else(|| (query.since.max(now - kept + HOUR), PATH.into()));
    let api = apple.api()?;
    if start >= query.until.min(now) {
        return Ok(HistoryPage::empty(query.since));
    }

    // `onlyFailures` would be cheaper, but cannot find what was acknowledged and then lost with a disk.
    let body = json!({ "startDate": start, "endDate": query.until });
    let page: Page = api.call(query.environment, Method::POST, &path, Some(&body), now).await?.json()?;
    let next = match (page.has_more, page.pagination_token) {
        (false, _) => None,
        (true, Some(token)) => Some(format!("{}:{token}", start.millis())),
        (true, None) => return Err(ApiError::retry("Apple has more history but gave no token for it")),
    };
    let found = page.notification_history.into_iter().map(|Entry { signed_payload }| {
        match apple.notification(&signed_payload, now) {
            Ok(notification) => Found::Event {
                notification,
                body: json!({ "signedPayload": signed_payload }).to_string().into(),
            },
            Err(rejection) => Found::Unusable(rejection.detail),
        }
    });
    let complete_until = query.until.min(now - 5 * MINUTE).max(query.since);
    Ok(HistoryPage { called: true, found: found.collect(), next, pause, complete_until })
}
