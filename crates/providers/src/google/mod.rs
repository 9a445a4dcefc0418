//! Google Play: real-time developer notifications over Pub/Sub push, and the Developer API.

mod api;
mod config;
mod history;
mod lookup;
mod oidc;
mod push;
mod resources;
mod service_account;
mod translate;

use std::sync::{Arc, LazyLock};

use futures::future::BoxFuture;
use http::StatusCode;
use model::{Answer, Environment, Lookup, PurchaseKey, Report, Store, Timestamp};
use serde_json::Value;

pub use self::config::Config;
use self::{api::Api, oidc::Tokens, push::Push, translate::Context};
use crate::{
    ApiError, Call, Dictionary, HistoryPage, HistoryQuery, Notification, Provider, Question, Receipt,
    Rejection, Webhook,
};

static DICTIONARY: LazyLock<Arc<Dictionary>> = LazyLock::new(|| {
    let shared = concat!(
        r#"{"message":{"data":"eyJ2ZXJzaW9uIjoiMS4wIiwicGFja2FnZU5hbWUiOiJjb20u","messageId":"","message_id":"","#,
        r#""publishTime":"20","publish_time":"20"},"subscription":"projects//subscriptions/","deliveryAttempt":1}"#,
    );
    Dictionary::new(shared, None)
});

pub(crate) struct Google {
    package: String,
    tokens: Tokens,
    api: Option<Api>,
}

impl Google {
    fn api(&self) -> Result<&Api, ApiError> {
        self.api.as_ref().ok_or(ApiError::NoCredentials)
    }
}

impl Provider for Google {
    fn store(&self) -> Store {
        Store::Google
    }

    /// Past the token nothing is refused, because each refusal slows the whole subscription.
    fn verify<'a>(
        &'a self,
        webhook: &'a Webhook,
        received_at: Timestamp,
    ) -> BoxFuture<'a, Result<Notification, Rejection>> {
        Box::pin(async move {
            self.tokens.check(webhook.header("authorization"), received_at).await?;
            let push = Push::read(&webhook.body);
            let undated = push.published_at.unwrap_or(received_at);
            let context = Context { package: &self.package, can_look_up: self.has_api(), undated };
            let event = Notification::new(push.key(webhook), "UNKNOWN", &DICTIONARY);
            Ok(event.translated(|event| translate::notification(event, &push.data, &context)))
        })
    }

    fn decode(&self, body: &[u8]) -> Option<Value> {
        serde_json::from_slice(&Push::read(body).data).ok()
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
            let Receipt::PurchaseToken(token) = receipt else { return Err(ApiError::Unsupported) };
            lookup::receipt(self.api()?, token, environment, now).await
        })
    }

    fn lookup<'a>(
        &'a self,
        purchase: &'a PurchaseKey,
        lookup: &'a Lookup,
        now: Timestamp,
    ) -> Call<'a, Vec<Report>> {
        Box::pin(async move { lookup::lookup(self.api()?, purchase, lookup, now).await })
    }

    fn answer_body(&self, question: &Question, answer: &Answer) -> Result<Value, ApiError> {
        api::review(question, answer)
    }

    fn answer<'a>(
        &'a self,
        question: &'a Question,
        answer: &'a Answer,
        now: Timestamp,
    ) -> Call<'a, StatusCode> {
        Box::pin(async move { self.api()?.review_refund(question, answer, now).await })
    }

    fn history<'a>(&'a self, query: &'a HistoryQuery, now: Timestamp) -> Call<'a, HistoryPage> {
        Box::pin(async move { history::page(self.api()?, query, now).await })
    }

    fn check_credentials(&self, now: Timestamp) -> Call<'_, ()> {
        Box::pin(async move { history::check(self.api()?, now).await })
    }
}
