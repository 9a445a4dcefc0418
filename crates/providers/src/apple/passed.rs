//! The signatures that passed most recently, so that a byte-identical repeat is spared their arithmetic.

use aws_lc_rs::digest::{Digest, SHA256, digest};
use quick_cache::{OptionsBuilder, UnitWeighter, sync::Cache};

use super::jws::bytes_of;

/// About 40,000 notifications.
const KEPT: u64 = 100_000;
/// The share that older entries may hold. By default it is 97%, and a full cache would forget new ones at once.
const HOT: f64 = 0.1;

pub(super) struct Passed(Cache<[u8; 32], ()>);

impl Default for Passed {
    fn default() -> Self {
        let mut options = OptionsBuilder::new();
        let options = options.weight_capacity(KEPT).hot_allocation(HOT).ghost_allocation(0.0).build();
        let options = options.expect("it has a capacity");
        Self(Cache::with_options(options, UnitWeighter, Default::default(), Default::default()))
    }
}

impl Passed {
    /// `signed` covers the certificate chain, and so decides the key that `check` uses.
    pub fn or_check(&self, signed: &Digest, signature: &[u8; 64], check: impl FnOnce() -> bool) -> bool {
        let both = bytes_of(&digest(&SHA256, &[signed.as_ref(), signature].concat()));
        if self.0.get(&both).is_some() {
            return true;
        }
        let passed = check();
        if passed {
            self.0.insert(both, ());
        }
        passed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signed(number: u64) -> Digest {
        digest(&SHA256, &number.to_be_bytes())
    }

    #[test]
    fn only_the_same_signature_of_the_same_content_is_spared_and_only_if_it_passed() {
        let passed = Passed::default();
        assert!(!passed.or_check(&signed(1), &[1; 64], || false));
        assert!(!passed.or_check(&signed(1), &[1; 64], || false));
        assert!(passed.or_check(&signed(1), &[1; 64], || true));
        assert!(passed.or_check(&signed(1), &[1; 64], || false));
        assert!(!passed.or_check(&signed(2), &[1; 64], || false));
        assert!(!passed.or_check(&signed(1), &[2; 64], || false));
    }

    #[test]
    fn once_full_it_keeps_the_latest_and_grows_no_more() {
        let passed = Passed::default();
        assert!((0..2 * KEPT).all(|n| passed.or_check(&signed(n), &[0; 64], || true)));
        assert!((KEPT + KEPT / 2..2 * KEPT).all(|n| passed.or_check(&signed(n), &[0; 64], || false)));
        assert!(passed.0.len() as u64 <= passed.0.capacity());
    }
}
