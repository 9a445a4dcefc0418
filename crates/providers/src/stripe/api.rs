//! Stripe's refunds and events.

use std::time::Duration;

use model::{Environment, MINUTE, Origin, RefundId, Report, Store, Timestamp};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::translate::{self, EVENT_TYPES, Refund};
use crate::{
    ApiError, Found, HistoryPage, HistoryQuery,
    transport::{self, Limits, Response, segment},
};

/// Leaves nearly all of the account's rate limit to the merchant's own calls.
const PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Api {
    pub key: SecretString,
    pub base_url: String,
    pub http: reqwest::Client,
}

impl Api {
    pub async fn refund(&self, id: &RefundId, now: Timestamp) -> Result<Report, ApiError> {
        let refund: Refund =
            self.get(&format!("/v1/refunds/{}", segment(id.as_str())), &[], now).await?.json()?;
        // A refund does not say which mode it is in, but a key sees only its own.
        let test = self.key.expose_secret().split('_').nth(1) == Some("test");
        let environment = if test { Environment::Sandbox } else { Environment::Production };
        let at = refund.created.map_or(now, |time| time.0);
        Ok(refund.news()?.report(environment, at, Origin::Lookup))
    }

    pub async fn events(&self, query: &HistoryQuery, now: Timestamp) -> Result<HistoryPage, ApiError> {
        #[derive(Deserialize)]
        struct Page {
            data: Vec<Box<RawValue>>,
            has_more: bool,
        }

        let complete_until = query.until.min(now - 5 * MINUTE).max(query.since);
        if query.environment == Environment::Sandbox {
            return Ok(HistoryPage::empty(complete_until));
        }
        let (since, until) = (query.since.seconds().to_string(), query.until.seconds().to_string());
        let mut parameters = vec![("limit", "100"), ("created[gte]", &since), ("created[lte]", &until)];
        parameters.extend(EVENT_TYPES.map(|kind| ("types[]", kind)));
        parameters.extend(query.cursor.as_deref().map(|last| ("starting_after", last)));
        let page: Page = self.get("/v1/events", &parameters, now).await?.json()?;

        let events: Vec<_> =
            page.data.iter().map(|raw| (translate::event(raw.get().as_bytes()), raw)).collect();
        let next = events.last().filter(|_| page.has_more).map(|(event, _)| event.key.clone());
        let found = events
            .into_iter()
            .map(|(notification, raw)| Found::Event { notification, body: raw.get().to_owned().into() });
        Ok(HistoryPage { called: true, found: found.collect(), next, pause: PAUSE, complete_until })
    }

    pub async fn check(&self, now: Timestamp) -> Result<(), ApiError> {
        self.get("/v1/events", &[("limit", "1")], now).await.map(drop)
    }

    async fn get(&self, path: &str, query: &[(&str, &str)], now: Timestamp) -> Result<Response, ApiError> {
        const FIX: &str = "Check `api.secret_key`; a restricted key must be able to read events, charges, refunds and disputes";
        let request = self.http.get(format!("{}{path}", self.base_url)).query(query);
        let response =
            transport::send(Store::Stripe, request.bearer_auth(self.key.expose_secret()), Limits::CALL)
                .await?;
        if response.status.is_success() {
            return Ok(response);
        }
        let reply: serde_json::Value = response.json().unwrap_or_default();
        // When Stripe refuses a key, its message quotes part of it.
        let message =
            reply["error"]["message"].as_str().filter(|_| !matches!(response.status.as_u16(), 401 | 403));
        Err(response.error(message.unwrap_or_default(), FIX, now))
    }
}
