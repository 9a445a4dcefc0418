use std::cmp::Ordering;

use minicbor::{Decode, Decoder, Encode, decode};
use serde::{Deserialize, Serialize};

/// An exact fraction of a charge, from none of it to all of it.
///
/// Not a percentage: one of three packs of a million coins must come to a million.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, Encode)]
#[serde(from = "(u32, u32)")]
pub struct Share(#[n(0)] u32, #[n(1)] u32);

impl Share {
    pub const NONE: Self = Self(0, 1);
    pub const WHOLE: Self = Self(1, 1);

    /// `part` out of `whole`, and never more than all of it.
    pub fn new(part: u32, whole: u32) -> Self {
        if part >= whole { Self::WHOLE } else { Self(part, whole) }
    }

    /// This share of `amount`, to the nearest whole number.
    pub fn of(self, amount: i64) -> i64 {
        let (part, whole) = (i128::from(self.0), i128::from(self.1));
        let rounded = (2 * i128::from(amount) * part + whole).div_euclid(2 * whole);
        rounded.try_into().expect("a share is at most the whole")
    }

    /// For display only.
    pub fn percent(self) -> f64 {
        self.of(100_000) as f64 / 1000.0
    }
}

/// A share as people write it: a number from 0 to 100, kept to three decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percent(pub Share);

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(percent: f64) -> Result<Self, &'static str> {
        if !(0.0..=100.0).contains(&percent) {
            return Err("a percentage is a number from 0 to 100");
        }
        Ok(Self(Share::new((percent * 1000.0).round() as u32, 100_000)))
    }
}

impl Default for Share {
    fn default() -> Self {
        Self::NONE
    }
}

impl From<(u32, u32)> for Share {
    fn from((part, whole): (u32, u32)) -> Self {
        Self::new(part, whole)
    }
}

impl<'b, C> Decode<'b, C> for Share {
    fn decode(decoder: &mut Decoder<'b>, _: &mut C) -> Result<Self, decode::Error> {
        decoder.decode::<(u32, u32)>().map(Self::from)
    }
}

impl Ord for Share {
    fn cmp(&self, other: &Self) -> Ordering {
        (u64::from(self.0) * u64::from(other.1)).cmp(&(u64::from(other.0) * u64::from(self.1)))
    }
}

impl PartialOrd for Share {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Share {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Share {}
