//! The desk with real signatures and both databases, but no HTTP server and a clock that tests move.
#![allow(clippy::unwrap_used)]

mod alerts;
mod deliveries;
mod effects;
mod entitlements;
mod erasure;
mod evidence;
mod exactly_once;
mod finance;
mod harness;
mod history;
mod keys;
mod lookups;
mod lost_webhooks;
mod oracle;
mod overload;
mod payouts;
mod reconcile;
mod reports;
mod reviews;
mod search;
mod staff;
mod support;
mod upkeep;
mod verify;
mod wechat;
