//! WeChat Pay for mainland merchants, in direct or partner mode.

mod api;
mod bill;
mod config;
mod history;
mod keys;
mod payout;
mod refund;
mod v2;
mod v3;

use std::sync::{Arc, LazyLock};

use futures::future::BoxFuture;
use http::{HeaderMap, StatusCode};
use jiff::tz::Offset;
use model::{Lookup, Proof, PurchaseKey, Report, Store, Timestamp};
use serde_json::{Value, json};

pub use self::config::Config;
use self::{
    api::Api,
    keys::{Keys, Signature},
};
use crate::{
    ApiError, Call, Card, Dictionary, HistoryPage, HistoryQuery, KeyStatus, ListedRefund, Notification,
    Payout, Provider, Rejection, Reply, SealedCard, Webhook,
};

/// The zone of bills, and of times that name none.
const BEIJING: Offset = Offset::constant(8);

static DICTIONARY: LazyLock<Arc<Dictionary>> = LazyLock::new(|| {
    let shared = concat!(
        "<xml><return_code>SUCCESS</return_code><appid><![CDATA[wx]]></appid><mch_id><![CDATA[]]></mch_id>",
        "<nonce_str><![CDATA[]]></nonce_str><req_info><![CDATA[]]></req_info></xml>",
        r#""event_type":"TRANSACTION.SUCCESS","summary":"支付成功","resource":{"original_type":"transaction","#,
        r#"{"id":"","create_time":"20+08:00","resource_type":"encrypt-resource","event_type":"REFUND.SUCCESS","#,
        r#""summary":"退款成功","resource":{"original_type":"refund","algorithm":"AEAD_AES_256_GCM","#,
        r#""ciphertext":"","associated_data":"refund","nonce":""}}"#,
    );
    Dictionary::new(shared, None)
});

pub(crate) struct Wechat {
    mchid: String,
    keys: Keys,
    v3_key: v3::Key,
    v2_key: Option<v2::Key>,
    /// What a refund needs when WeChat Pay has signed for it.
    signed_proof: Proof,
    api: Option<Api>,
}

impl Wechat {
    fn api(&self) -> Result<&Api, ApiError> {
        self.api.as_ref().ok_or(ApiError::NoCredentials)
    }

    async fn check_signature(
        &self,
        headers: &HeaderMap,
        body: &[u8],
        now: Timestamp,
    ) -> Result<(), Rejection> {
        let signature = Signature::read(headers)?;
        self.look_for_certificate(signature.serial, now).await;
        signature.check(&self.keys.all(), body, now)
    }
}

impl Provider for Wechat {
    fn store(&self) -> Store {
        Store::Wechat
    }

    fn verify<'a>(
        &'a self,
        webhook: &'a Webhook,
        received_at: Timestamp,
    ) -> BoxFuture<'a, Result<Notification, Rejection>> {
        Box::pin(async move {
            if v2::is_xml(&webhook.body) {
                return v2::notification(self, &webhook.body, received_at);
            }
            self.check_signature(&webhook.headers, &webhook.body, received_at).await?;
            v3::notification(self, &webhook.body, received_at)
        })
    }

    fn reply(&self, webhook: &Webhook, status: StatusCode, problem: &str) -> Reply {
        let (code, message) = if status.is_success() { ("SUCCESS", "OK") } else { ("FAIL", problem) };
        if !v2::is_xml(&webhook.body) {
            let body = json!({ "code": code, "message": message }).to_string();
            return Reply { status, content_type: "application/json", body };
        }
        let message = message.replace("]]>", "]] >");
        let body = format!(
            "<xml><return_code><![CDATA[{code}]]></return_code><return_msg><![CDATA[{message}]]></return_msg></xml>"
        );
        Reply { status, content_type: "text/xml; charset=utf-8", body }
    }

    fn decode(&self, body: &[u8]) -> Option<Value> {
        let (mut payload, account) = if v2::is_xml(body) {
            (v2::decode(self.v2_key.as_ref()?, body)?, "/req_info/refund_recv_accout")
        } else {
            (v3::decode(&self.v3_key, body)?, "/resource/user_received_account")
        };
        if let Some(Value::String(account)) = payload.pointer_mut(account) {
            *account = account.replace(char::is_numeric, "*");
        }
        Some(payload)
    }

    fn evidence_headers(&self) -> &'static [&'static str] {
        &keys::HEADERS
    }

    fn has_api(&self) -> bool {
        self.api.is_some()
    }

    fn lookup<'a>(
        &'a self,
        _purchase: &'a PurchaseKey,
        lookup: &'a Lookup,
        now: Timestamp,
    ) -> Call<'a, Vec<Report>> {
        Box::pin(async move {
            let Lookup::Refund { id, .. } = lookup else { return Err(ApiError::Unsupported) };
            Ok(vec![self.query(id, now).await?])
        })
    }

    fn history<'a>(&'a self, query: &'a HistoryQuery, now: Timestamp) -> Call<'a, HistoryPage> {
        Box::pin(history::page(self, query, now))
    }

    fn read_bill(&self, file: &[u8]) -> Result<Vec<ListedRefund>, ApiError> {
        bill::read(file, &self.mchid).map_err(|error| ApiError::Permanent(error.to_string()))
    }

    fn seal_card<'a>(&'a self, card: &'a Card, now: Timestamp) -> Call<'a, SealedCard> {
        Box::pin(self.seal(card, now))
    }

    fn pay_out<'a>(&'a self, payout: &'a Payout, now: Timestamp) -> Call<'a, Vec<Report>> {
        Box::pin(async move { Ok(vec![self.apply_abnormal_refund(payout, now).await?]) })
    }

    fn refresh_keys(&self, now: Timestamp) -> Call<'_, ()> {
        Box::pin(self.refresh_certificates(now))
    }

    fn keys(&self) -> Vec<KeyStatus> {
        self.keys.statuses()
    }

    /// The certificates need our signature to fetch and the APIv3 key to read, so one call tries both.
    fn check_credentials(&self, now: Timestamp) -> Call<'_, ()> {
        Box::pin(self.download_certificates(now))
    }
}
