use std::{fmt, str::FromStr};

use minicbor::{Decode, Decoder, Encode, Encoder, decode, encode};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::Share;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoneyError {
    #[error("a currency is three letters, such as USD")]
    Currency,
    #[error("an amount is a decimal string in the major unit with at most three decimals, such as \"4.99\"")]
    Amount,
}

/// An ISO 4217 code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Currency([u8; 3]);

impl Currency {
    pub const CNY: Self = Self(*b"CNY");
    pub const USD: Self = Self(*b"USD");

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("a currency is ASCII")
    }

    /// How many decimals its amounts are written with.
    pub fn decimals(self) -> u32 {
        iso_currency::Currency::from_code(self.as_str()).and_then(|iso| iso.exponent()).map_or(2, u32::from)
    }
}

impl FromStr for Currency {
    type Err = MoneyError;

    fn from_str(code: &str) -> Result<Self, MoneyError> {
        match <[u8; 3]>::try_from(code.trim().as_bytes()) {
            Ok(code) if code.iter().all(u8::is_ascii_alphabetic) => {
                Ok(Self(code.map(|c| c.to_ascii_uppercase())))
            }
            _ => Err(MoneyError::Currency),
        }
    }
}

impl<C> Encode<C> for Currency {
    fn encode<W: encode::Write>(
        &self,
        to: &mut Encoder<W>,
        _: &mut C,
    ) -> Result<(), encode::Error<W::Error>> {
        to.str(self.as_str())?.ok()
    }
}

impl<'b, C> Decode<'b, C> for Currency {
    fn decode(decoder: &mut Decoder<'b>, _: &mut C) -> Result<Self, decode::Error> {
        decoder.str()?.parse().map_err(decode::Error::custom)
    }
}

impl TryFrom<String> for Currency {
    type Error = MoneyError;

    fn try_from(code: String) -> Result<Self, MoneyError> {
        code.parse()
    }
}

impl From<Currency> for String {
    fn from(currency: Currency) -> Self {
        currency.as_str().to_owned()
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An exact amount in thousandths of the major unit, the finest that any store reports.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Encode, Decode,
)]
#[serde(try_from = "Written", into = "Written")]
pub struct Money {
    #[n(0)]
    pub currency: Currency,
    #[n(1)]
    pub thousandths: i64,
}

impl Money {
    pub const fn new(thousandths: i64, currency: Currency) -> Self {
        Self { currency, thousandths }
    }

    /// Reads a decimal in the major unit, such as `4.99`.
    pub fn parse(amount: &str, currency: Currency) -> Result<Self, MoneyError> {
        let thousandths = Decimal::from_str_exact(amount.trim())
            .ok()
            .and_then(|amount| amount.checked_mul(Decimal::ONE_THOUSAND))
            .filter(Decimal::is_integer)
            .and_then(|thousandths| thousandths.try_into().ok());
        thousandths.map(|thousandths| Self::new(thousandths, currency)).ok_or(MoneyError::Amount)
    }

    /// The amount in the major unit, with the currency's decimals and more only if it needs them.
    pub fn amount(self) -> String {
        let mut amount = Decimal::new(self.thousandths, 3).normalize();
        amount.rescale(amount.scale().max(self.currency.decimals()));
        amount.to_string()
    }

    pub fn share(self, share: Share) -> Self {
        Self::new(share.of(self.thousandths), self.currency)
    }

    /// `None` across currencies, which are never added together.
    pub fn checked_add(self, other: Self) -> Option<Self> {
        let sum = self.thousandths.checked_add(other.thousandths)?;
        (self.currency == other.currency).then_some(Self::new(sum, self.currency))
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.checked_add(Self::new(other.thousandths.checked_neg()?, other.currency))
    }

    /// The sum, or `None` if there is nothing to add or any part is unknown.
    pub fn sum(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        parts.into_iter().reduce(|sum, part| sum?.checked_add(part?)).flatten()
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.amount(), self.currency)
    }
}

#[derive(Serialize, Deserialize)]
struct Written {
    amount: String,
    currency: Currency,
}

impl From<Money> for Written {
    fn from(money: Money) -> Self {
        Self { amount: money.amount(), currency: money.currency }
    }
}

impl TryFrom<Written> for Money {
    type Error = MoneyError;

    fn try_from(written: Written) -> Result<Self, MoneyError> {
        Self::parse(&written.amount, written.currency)
    }
}

/// What a product is worth in the merchant's own terms, such as 100 coins.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Encode, Decode)]
pub struct Units {
    #[n(0)]
    pub amount: i64,
    #[n(1)]
    pub name: String,
}

impl Units {
    pub fn with_amount(&self, amount: i64) -> Self {
        Self { amount, name: self.name.clone() }
    }
}

impl fmt::Display for Units {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.amount, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_written_with_their_currencys_decimals() {
        for (thousandths, currency, written) in [
            (4_990, "USD", "4.99"),
            (5_000, "usd", "5.00"),
            (5_495, "USD", "5.495"),
            (300_000, "JPY", "300"),
            (1_500, "KWD", "1.500"),
            (0, "CNY", "0.00"),
        ] {
            let money = Money::new(thousandths, currency.parse().unwrap());
            assert_eq!(money.amount(), written);
            assert_eq!(Money::parse(written, money.currency), Ok(money));
        }
    }

    #[test]
    fn an_amount_that_cannot_be_held_exactly_is_refused() {
        for amount in ["", "4,99", "0.0001", "1e3", "NaN", "99999999999999999999"] {
            assert_eq!(Money::parse(amount, Currency::USD), Err(MoneyError::Amount), "{amount}");
        }
    }

    #[test]
    fn a_sum_with_an_unknown_part_or_two_currencies_is_unknown() {
        let (dollar, yuan) = (Money::new(1000, Currency::USD), Money::new(1000, Currency::CNY));
        assert_eq!(Money::sum([Some(dollar), Some(dollar)]), Some(Money::new(2000, Currency::USD)));
        assert_eq!(Money::sum([Some(dollar), None]), None);
        assert_eq!(Money::sum([Some(dollar), Some(yuan)]), None);
    }
}
