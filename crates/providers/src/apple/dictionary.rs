//! The text that Apple's payloads share.

use std::sync::Arc;

use crate::Dictionary;

/// In Apple's order, with `BUNDLE` for the app's bundle id.
const PAYLOADS: &str = concat!(
    r#"{"signedPayload":""#,
    r#"{"notificationType":"CONSUMPTION_REQUEST","notificationUUID":""#,
    r#"{"notificationType":"SUBSCRIBED","subtype":"INITIAL_BUY","notificationUUID":""#,
    r#"{"notificationType":"ONE_TIME_CHARGE","notificationUUID":""#,
    r#"{"notificationType":"REFUND","notificationUUID":""#,
    r#"{"notificationType":"DID_RENEW","notificationUUID":"","data":{"appAppleId":,"bundleId":"BUNDLE","#,
    r#""bundleVersion":"1","environment":"Production","signedTransactionInfo":"","signedRenewalInfo":"","#,
    r#""consumptionRequestReason":"UNINTENDED_PURCHASE","status":1},"version":"2.0","signedDate":1"#,
    r#"{"transactionId":"2000000","originalTransactionId":"2000000","webOrderLineItemId":"2000000","#,
    r#""bundleId":"BUNDLE","productId":"BUNDLE.","subscriptionGroupIdentifier":"2","purchaseDate":1,"#,
    r#""originalPurchaseDate":1,"expiresDate":1,"quantity":1,"type":"Auto-Renewable Subscription","#,
    r#""quantity":1,"type":"Consumable","appAccountToken":"","inAppOwnershipType":"PURCHASED","signedDate":1,"#,
    r#""revocationReason":0,"revocationDate":1,"revocationType":"REFUND_FULL","revocationPercentage":100000,"#,
    r#""environment":"Production","transactionReason":"PURCHASE","transactionReason":"RENEWAL","#,
    r#""storefront":"USA","storefrontId":"143441","price":990,"currency":"USD","appTransactionId":"70"}"#,
    r#"{"originalTransactionId":"2000000","autoRenewProductId":"BUNDLE.","autoRenewStatus":1,"#,
    r#""renewalPrice":990,"isInBillingRetryPeriod":false,"recentSubscriptionStartDate":1,"renewalDate":1"#,
);

/// `header` is the JWS header as it appears in a body, which is to say the certificate chain.
pub(super) fn build(header: &str, bundle_id: &str) -> Arc<Dictionary> {
    Dictionary::new(&PAYLOADS.replace("BUNDLE", bundle_id), Some(header))
}
