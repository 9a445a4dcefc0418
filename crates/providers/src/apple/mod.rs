//! The App Store: Server Notifications V2 and the App Store Server API.

mod api;
mod chain;
mod config;
mod dictionary;
mod history;
mod jws;
mod ocsp;
mod passed;
mod payloads;
mod translate;
mod verify;

use futures::future::BoxFuture;
use http::StatusCode;
use model::{Answer, Environment, Origin, Report, Store, Timestamp};
use serde_json::Value;

pub use self::config::Config;
use self::{
    api::Api,
    jws::{Jws, Verifier},
    ocsp::Responder,
    payloads::Envelope,
};
use crate::{
    ApiError, Call, HistoryPage, HistoryQuery, KeyStatus, Notification, Provider, Question, Receipt,
    Rejection, RejectionCause::Malformed, Revocation, Webhook,
};

pub(crate) struct Apple {
    bundle_id: String,
    app_apple_id: i64,
    verifier: Verifier,
    responder: Responder,
    api: Option<Api>,
}

impl Apple {
    fn new(
        verifier: Verifier,
        bundle_id: String,
        app_apple_id: i64,
        api: Option<Api>,
        http: reqwest::Client,
    ) -> Self {
        Self { bundle_id, app_apple_id, verifier, responder: Responder::new(http), api }
    }

    fn api(&self) -> Result<&Api, ApiError> {
        self.api.as_ref().ok_or(ApiError::NoCredentials)
    }
}

impl Provider for Apple {
    fn store(&self) -> Store {
        Store::Apple
    }

    fn verify<'a>(
        &'a self,
        webhook: &'a Webhook,
        received_at: Timestamp,
    ) -> BoxFuture<'a, Result<Notification, Rejection>> {
        Box::pin(async move {
            let envelope: Envelope = serde_json::from_slice(&webhook.body).map_err(|_| {
                Malformed.because("the body has no `signedPayload`; choose Version 2 in App Store Connect")
            })?;
            self.notification(&envelope.signed_payload.0, received_at)
        })
    }

    fn decode(&self, body: &[u8]) -> Option<Value> {
        let envelope: Envelope = serde_json::from_slice(body).ok()?;
        let unwrapped = |signed: &str| serde_json::from_slice(&Jws::split(signed).ok()?.payload().ok()?).ok();
        let mut payload: Value = unwrapped(&envelope.signed_payload.0)?;
        for place in
            ["/data/signedTransactionInfo", "/data/signedRenewalInfo", "/appData/signedAppTransactionInfo"]
        {
            if let Some(field) = payload.pointer_mut(place)
                && let Some(nested) = field.as_str().and_then(unwrapped)
            {
                *field = nested;
            }
        }
        Some(payload)
    }

    fn has_api(&self) -> bool {
        self.api.is_some()
    }

    fn verify_receipt<'a>(
        &'a self,
        receipt: &'a Receipt,
        environment: Environment,
        now: Timestamp,
    ) -> Call<'a, Vec<Report>> {
        Box::pin(async move {
            let signed = match receipt {
                Receipt::SignedTransaction(signed) => signed.trim().to_owned(),
                Receipt::TransactionId(id) => self.api()?.transaction(id.trim(), environment, now).await?,
                Receipt::PurchaseToken(_) => return Err(ApiError::Unsupported),
            };
            let reports = self.transaction(&signed, Origin::Client, now)?;
            let sandbox = reports.iter().any(|report| report.environment == Environment::Sandbox);
            if sandbox && environment != Environment::Sandbox {
                return Err(ApiError::sandbox_purchase());
            }
            Ok(reports)
        })
    }

    fn answer_body(&self, _question: &Question, answer: &Answer) -> Result<Value, ApiError> {
        api::consumption(answer)
    }

    fn answer<'a>(
        &'a self,
        question: &'a Question,
        answer: &'a Answer,
        now: Timestamp,
    ) -> Call<'a, StatusCode> {
        Box::pin(async move { self.api()?.send_consumption(question, answer, now).await })
    }

    fn history<'a>(&'a self, query: &'a HistoryQuery, now: Timestamp) -> Call<'a, HistoryPage> {
        Box::pin(history::page(self, query, now))
    }

    fn find_order<'a>(&'a self, order: &'a str, now: Timestamp) -> Call<'a, Vec<Report>> {
        Box::pin(async move {
            let mut reports = Vec::new();
            for signed in self.api()?.order(order, now).await? {
                reports.extend(self.transaction(&signed, Origin::Lookup, now)?);
            }
            Ok(reports)
        })
    }

    fn request_test_notification(&self, environment: Environment, now: Timestamp) -> Call<'_, ()> {
        Box::pin(async move { self.api()?.request_test_notification(environment, now).await })
    }

    fn refresh_keys(&self, now: Timestamp) -> Call<'_, ()> {
        Box::pin(self.responder.check(&self.verifier, now))
    }

    fn new_key_seen(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.verifier.new_signer.notified())
    }

    fn merge_revocations(&self, known: &[Revocation]) -> Vec<Revocation> {
        self.verifier.merge_revocations(known)
    }

    fn keys(&self) -> Vec<KeyStatus> {
        self.verifier.keys()
    }

    fn check_credentials(&self, now: Timestamp) -> Call<'_, ()> {
        Box::pin(async move { self.api()?.check(now).await })
    }
}
