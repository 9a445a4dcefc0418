//! Apple signs for every developer with one chain, so a signature alone does not make a payload ours.

use model::{Environment, Origin, Report, Timestamp};

use super::{
    Apple,
    payloads::{Payload, Stamp, Text, text},
    translate::{self, Nested},
};
use crate::{
    ApiError, Notification, Rejection,
    RejectionCause::{Malformed, WrongRecipient},
    wire::{Count, Id, fingerprint},
};

/// Whether a nested payload names its app. Renewal info does not.
#[derive(Clone, Copy, PartialEq)]
enum App {
    Named,
    Unnamed,
}

impl Apple {
    pub(super) fn notification(
        &self,
        signed: &str,
        received_at: Timestamp,
    ) -> Result<Notification, Rejection> {
        let hashed = self.verifier.hash(signed)?;
        let json = hashed.jws.payload()?;
        let payload: Payload = serde_json::from_slice(&json)
            .map_err(|_| Malformed.because("the payload is not a notification"))?;
        let signed_at = payload.signed_date.map_or(received_at, |date| date.0);
        let signer = self.verifier.verify(&hashed, signed_at)?;

        let data = payload.data().ok_or_else(|| WrongRecipient.because("the notification names no app"))?;
        self.check_bundle(&data.bundle_id)?;
        let environment = data.environment().ok_or_else(unknown_environment)?;
        if environment == Environment::Production && data.app_apple_id != Some(Count(self.app_apple_id)) {
            let theirs = data.app_apple_id.map_or("none".into(), |Count(id)| id.to_string());
            let detail =
                format!("the notification is for the Apple ID {theirs}, which is not `app_apple_id`");
            return Err(WrongRecipient.because(detail));
        }

        let open =
            |signed: &Option<Text>, app| match text(signed).map(|signed| self.open(signed, app, signed_at)) {
                None => Ok(None),
                Some(Ok((json, nested))) if nested == environment => Ok(Some(json)),
                Some(Ok(_)) => Err(WrongRecipient.because("the notification mixes production and sandbox")),
                Some(Err(rejection)) => Err(rejection),
            };
        let nested = Nested {
            transaction: open(&data.signed_transaction_info, App::Named)?,
            renewal: open(&data.signed_renewal_info, App::Unnamed)?,
        };
        open(&data.signed_app_transaction_info, App::Named)?;

        let id = payload.uuid.as_ref().map_or_else(|| fingerprint(&json), Id::to);
        let (key, reference) = match environment {
            Environment::Production => (id, None),
            Environment::Sandbox => (format!("sandbox:{id}"), Some(id)),
        };
        let kind = payload.notification_type.as_deref().unwrap_or("UNKNOWN");
        let kind = payload.subtype.as_ref().map_or(kind.into(), |subtype| format!("{kind}.{subtype}"));
        let event =
            Notification { reference, environment, ..Notification::new(key, &kind, &signer.dictionary) };
        Ok(event.translated(|event| translate::notification(event, &payload, &nested)))
    }

    /// A transaction from a customer's device or from Apple's API.
    pub(super) fn transaction(
        &self,
        signed: &str,
        origin: Origin,
        now: Timestamp,
    ) -> Result<Vec<Report>, ApiError> {
        let (json, environment) = self.open(signed, App::Named, now)?;
        Ok(translate::transaction(&json, environment, origin)?)
    }

    /// `undated` is the time to check the chain at if the payload gives none.
    fn open(&self, signed: &str, app: App, undated: Timestamp) -> Result<(Vec<u8>, Environment), Rejection> {
        let hashed = self.verifier.hash(signed)?;
        let json = hashed.jws.payload()?;
        let stamp: Stamp = serde_json::from_slice(&json)
            .map_err(|_| Malformed.because("a signed payload cannot be read"))?;
        let signed_at = stamp.signed_date.or(stamp.receipt_creation_date).map_or(undated, |date| date.0);
        self.verifier.verify(&hashed, signed_at)?;
        if app == App::Named {
            self.check_bundle(&stamp.bundle_id)?;
        }
        let environment = stamp.environment().ok_or_else(unknown_environment)?;
        Ok((json, environment))
    }

    fn check_bundle(&self, bundle_id: &Option<Text>) -> Result<(), Rejection> {
        match text(bundle_id).unwrap_or_default() {
            theirs if theirs == self.bundle_id => Ok(()),
            theirs => {
                let theirs = theirs.escape_debug().to_string();
                Err(WrongRecipient
                    .because(format!("it is for the app \"{theirs:.200}\", which is not `bundle_id`")))
            }
        }
    }
}

fn unknown_environment() -> Rejection {
    WrongRecipient.because("the environment is neither Production nor Sandbox")
}
