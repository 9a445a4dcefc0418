//! What Stripe's events mean. A charge is its own purchase.

use std::sync::{Arc, LazyLock};

use model::{
    AnswerOutcome, Answered, Currency, Environment, Fact, Finding, Money, Origin, Payment, ProductKind,
    Prompt, PromptId, PromptKind, Proof, Report, Ruling, Share, Timestamp, Transfer, TransferStatus, Verdict,
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use crate::{
    Dictionary, Notification,
    wire::{Count, Id, Puzzle, UnixSeconds, blank_as_none, fingerprint, if_usable, parse},
};

/// Every type that can change what the desk knows.
pub(super) const EVENT_TYPES: [&str; 11] = [
    "charge.succeeded",
    "charge.captured",
    "charge.refunded",
    "refund.created",
    "refund.updated",
    "refund.failed",
    "charge.dispute.created",
    "charge.dispute.updated",
    "charge.dispute.closed",
    "charge.dispute.funds_withdrawn",
    "charge.dispute.funds_reinstated",
];

static DICTIONARY: LazyLock<Arc<Dictionary>> =
    LazyLock::new(|| Dictionary::new(include_str!("dictionary.txt"), None));

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(deserialize_with = "if_usable")]
    id: Option<Id>,
    #[serde(deserialize_with = "if_usable", rename = "type")]
    kind: Option<Id>,
    #[serde(deserialize_with = "if_usable")]
    created: Option<UnixSeconds>,
    #[serde(deserialize_with = "if_usable")]
    livemode: Option<bool>,
    #[serde(borrow, deserialize_with = "if_usable")]
    data: Option<Data<'a>>,
}

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow)]
    object: &'a RawValue,
    /// The fields that an update has changed.
    #[serde(default, deserialize_with = "if_usable")]
    previous_attributes: Option<Changed>,
}

#[derive(Deserialize)]
struct Changed {
    status: Option<IgnoredAny>,
}

/// Translates an event that is known to be Stripe's.
pub(super) fn event(body: &[u8]) -> Notification {
    let said: Event = serde_json::from_slice(body).unwrap_or_default();
    let key = said.id.as_ref().map_or_else(|| fingerprint(body), Id::to);
    let mut event = Notification::new(key, said.kind.as_deref().unwrap_or("unknown"), &DICTIONARY);
    if said.livemode == Some(false) {
        event.environment = Environment::Sandbox;
    }
    event.translated(|event| {
        let (Some(data), Some(UnixSeconds(at)), Some(_)) = (said.data, said.created, said.livemode) else {
            return Err(Puzzle::new("an event lacks its data; have the endpoint send snapshot payloads"));
        };
        let object = data.object.get().as_bytes();
        let mut news = match event.kind.as_str() {
            "charge.succeeded" | "charge.captured" => parse::<Charge>("the charge", object)?.news(true)?,
            // Its amount is cumulative, and the refund has events of its own.
            "charge.refunded" => parse::<Charge>("the charge", object)?.news(false)?,
            "refund.created" | "refund.updated" | "refund.failed" | "charge.refund.updated" => {
                parse::<Refund>("the refund", object)?.news()?
            }
            kind if kind.starts_with("charge.dispute.") => parse::<Dispute>("the dispute", object)?.news()?,
            "charge.pending" | "charge.failed" | "charge.expired" | "charge.updated" => return Ok(()),
            _ => return Err(event.unknown_type()),
        };
        if data.previous_attributes.is_some_and(|changed| changed.status.is_none()) {
            // A bank reference comes days after its refund, which may be history by then.
            news.findings.retain(|finding| !matches!(finding, Finding::Transfer(_) | Finding::Ruling(_)));
        }
        event.reports.push(news.report(event.environment, at, Origin::Notification));
        Ok(())
    })
}

/// What one object says about one charge.
pub(super) struct News {
    charge: Id,
    customer: Option<String>,
    payment: Payment,
    findings: Vec<Finding>,
}

impl News {
    pub fn report(mut self, environment: Environment, at: Timestamp, origin: Origin) -> Report {
        self.findings.insert(0, Finding::Payment(Payment { kind: Some(ProductKind::Order), ..self.payment }));
        let fact = Fact::new(at, origin, Some(self.charge.to()), self.findings);
        Report { purchase: Some(self.charge.to()), environment, account: self.customer, fact }
    }
}

#[derive(Deserialize)]
struct Charge {
    id: Id,
    amount: Count,
    amount_captured: Option<Count>,
    captured: Option<bool>,
    currency: Currency,
    created: Option<UnixSeconds>,
    #[serde(default, deserialize_with = "blank_as_none")]
    customer: Option<String>,
    #[serde(default, deserialize_with = "blank_as_none")]
    payment_intent: Option<String>,
}

impl Charge {
    fn news(self, just_paid: bool) -> Result<News, Puzzle> {
        let paid = self.amount_captured.filter(|&captured| captured != Count(0)).unwrap_or(self.amount);
        // Until it is captured a charge is only a hold, and its final amount is not known.
        let captured = self.captured != Some(false);
        let payment = Payment {
            price: captured.then(|| money(paid, self.currency)).transpose()?,
            paid_at: self.created.map(|time| time.0),
            store_id: self.payment_intent,
            ..Payment::default()
        };
        let findings = Vec::from_iter((just_paid && captured).then_some(Finding::Bought));
        Ok(News { charge: self.id, customer: self.customer, payment, findings })
    }
}

#[derive(Deserialize)]
pub(super) struct Refund {
    id: Id,
    charge: Id,
    amount: Count,
    currency: Currency,
    status: Id,
    pub created: Option<UnixSeconds>,
    #[serde(default, deserialize_with = "blank_as_none")]
    customer: Option<String>,
    #[serde(default, deserialize_with = "blank_as_none")]
    reason: Option<String>,
    #[serde(default, deserialize_with = "blank_as_none")]
    failure_reason: Option<String>,
}

impl Refund {
    pub fn news(self) -> Result<News, Puzzle> {
        // Stripe words the end of a hold as a refund, although nothing was paid.
        let paid = self.reason.as_deref() != Some("expired_uncaptured_charge");
        let transfer = Transfer {
            id: self.id.to(),
            status: match &*self.status {
                "pending" | "requires_action" => TransferStatus::Processing,
                "succeeded" => TransferStatus::Succeeded,
                "failed" => TransferStatus::Failed,
                "canceled" => TransferStatus::Cancelled,
                _ => return Err(Puzzle::new("a refund has an unknown status")),
            },
            money: money(self.amount, self.currency)?,
            proof: Proof::Sufficient,
            order_total: None,
            store_id: None,
            payee: None,
            reason: self.failure_reason.or(self.reason),
        };
        let findings = Vec::from_iter(paid.then_some(Finding::Transfer(transfer)));
        Ok(News { charge: self.charge, customer: self.customer, payment: Payment::default(), findings })
    }
}

#[derive(Deserialize)]
struct Dispute {
    id: Id,
    charge: Id,
    amount: Count,
    currency: Currency,
    status: Id,
    #[serde(default, deserialize_with = "blank_as_none")]
    reason: Option<String>,
    evidence_details: Option<EvidenceDetails>,
}

#[derive(Deserialize)]
struct EvidenceDetails {
    /// Zero when no response is allowed.
    due_by: Option<UnixSeconds>,
}

impl Dispute {
    fn news(self) -> Result<News, Puzzle> {
        let findings = match &*self.status {
            "warning_needs_response" => self.asked(":inquiry", false)?,
            "warning_under_review" => self.asked(":inquiry", true)?,
            "needs_response" => self.asked("", false)?,
            "under_review" => self.asked("", true)?,
            "appeal_needs_response" => self.asked(":appeal", false)?,
            "appeal_under_review" => self.asked(":appeal", true)?,
            "lost" => self.ruled(Verdict::Granted)?,
            // A lost dispute can still be won.
            "won" => self.ruled(Verdict::Reversed)?,
            "warning_closed" | "prevented" => self.ruled(Verdict::Declined)?,
            _ => return Err(Puzzle::new("a dispute has an unknown status")),
        };
        Ok(News { charge: self.charge, customer: None, payment: Payment::default(), findings })
    }

    /// Each stage is a prompt of its own, so that answering an inquiry does not answer the chargeback.
    fn asked(&self, stage: &str, answered: bool) -> Result<Vec<Finding>, Puzzle> {
        let id: PromptId = Id::try_from(format!("{}{stage}", self.id))?.to();
        let due_by = self.evidence_details.as_ref().and_then(|details| details.due_by);
        let prompt = due_by.filter(|due_by| due_by.0 > Timestamp::default()).map(|UnixSeconds(deadline)| {
            Finding::Prompt(Prompt {
                id: id.clone(),
                kind: PromptKind::Dispute,
                deadline,
                reason: self.reason.clone(),
            })
        });
        let answer =
            answered.then_some(Finding::Answered(Answered { prompt: id, outcome: AnswerOutcome::Accepted }));
        Ok(prompt.into_iter().chain(answer).collect())
    }

    fn ruled(&self, verdict: Verdict) -> Result<Vec<Finding>, Puzzle> {
        Ok(vec![Finding::Ruling(Ruling {
            verdict,
            share: if verdict == Verdict::Granted { Share::WHOLE } else { Share::NONE },
            id: Some(self.id.to()),
            money: Some(money(self.amount, self.currency)?),
            reason: self.reason.clone(),
        })])
    }
}

/// Stripe's units are not always those of ISO 4217: it gives MGA no decimals, and ISK and UGX two.
fn money(amount: Count, currency: Currency) -> Result<Money, Puzzle> {
    let thousandths = match currency.as_str() {
        "BIF" | "CLP" | "DJF" | "GNF" | "JPY" | "KMF" | "KRW" | "MGA" | "PYG" | "RWF" | "VND" | "VUV"
        | "XAF" | "XOF" | "XPF" => 1000,
        "BHD" | "JOD" | "KWD" | "OMR" | "TND" => 1,
        _ => 10,
    };
    amount.money(thousandths, currency)
}
