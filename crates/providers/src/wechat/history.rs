//! The daily bills, one to a page.

use std::time::Duration;

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use jiff::civil::Date;
use model::{DAY, Environment, HOUR, Timestamp};
use serde::Deserialize;

use super::{
    BEIJING, Wechat,
    api::{Request, successful},
    bill,
};
use crate::{ApiError, Found, HistoryPage, HistoryQuery, api::found, transport::Limits};

const AFTER_A_BILL: Duration = Duration::from_millis(500);
const AFTER_NO_BILL: Duration = Duration::from_millis(50);

pub(super) async fn page(
    wechat: &Wechat,
    query: &HistoryQuery,
    now: Timestamp,
) -> Result<HistoryPage, ApiError> {
    wechat.api()?;
    let day_of = |time: Timestamp| BEIJING.to_datetime(time.into()).date();
    // Bills are kept for three months, and a day's is ready at ten the next morning.
    let ready = now - DAY - 10 * HOUR;
    let first = day_of(query.since.max(now - 88 * DAY));
    let last = day_of(query.until.min(ready));
    let complete_until = query.until.min(ready).max(query.since);

    let day = query.cursor.as_deref().and_then(|day| day.parse().ok()).unwrap_or(first);
    if day > last || query.environment == Environment::Sandbox {
        return Ok(HistoryPage::empty(complete_until));
    }
    let file = download(wechat, day, now).await?;
    let pause = if file.is_some() { AFTER_A_BILL } else { AFTER_NO_BILL };
    let found = match file.map(|file| bill::read(&file, &wechat.mchid)) {
        None => Vec::new(),
        Some(Ok(refunds)) => refunds.into_iter().map(Found::Listed).collect(),
        Some(Err(error)) => vec![Found::Unusable(format!("the bill of {day}: {error}"))],
    };
    let next = day.tomorrow().ok().filter(|&next| next <= last).map(|next| next.to_string());
    Ok(HistoryPage { called: true, found, next, pause, complete_until })
}

/// `None` on a day without refunds.
async fn download(wechat: &Wechat, day: Date, now: Timestamp) -> Result<Option<Vec<u8>>, ApiError> {
    #[derive(Deserialize)]
    struct Ticket {
        hash_value: String,
        download_url: String,
    }

    let path = format!("/v3/bill/tradebill?bill_date={day}&bill_type=REFUND");
    let Some(response) = found(wechat.get(&path, now).await)? else { return Ok(None) };
    let ticket: Ticket = response.json()?;
    let request = Request { url: ticket.download_url, body: None, key: None, limits: Limits::DOWNLOAD };
    let file = successful(wechat.api()?.send(request, now).await?, now)?.body;
    // The file is unsigned; the signed ticket vouches for it.
    if !hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, &file)).eq_ignore_ascii_case(&ticket.hash_value) {
        return Err(ApiError::retry(format!("the bill of {day} does not match its hash")));
    }
    Ok(Some(file))
}
