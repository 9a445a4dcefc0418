//! Refund Desk's vocabulary, and the fold that turns facts into state.
//!
//! A [`Purchase`] is a pure function of the *set* of [`Fact`]s about it, so repeats and order cannot
//! matter. An [`Effect`] is the difference between that state and what the merchant was told before.
//! Nothing here does I/O, reads a clock or sees the configuration.
//!
//! `#[n(…)]` is a field's or a variant's number in stored CBOR. Never change or reuse one. A new field is an
//! `Option`. A new field or variant comes with a migration, so that an older binary refuses what it would misread.

mod answer;
mod effect;
mod evidence;
mod fact;
mod fold;
mod id;
mod lookup;
mod money;
mod policy;
mod purchase;
mod review;
mod share;
mod store;
mod time;

pub use answer::*;
pub use effect::*;
pub use evidence::*;
pub use fact::*;
pub use fold::{advance, first_unsound, fold};
pub use id::*;
pub use lookup::*;
pub use money::*;
pub use policy::*;
pub use purchase::*;
pub use review::*;
pub use share::*;
pub use store::*;
pub use time::*;

/// Declares an enum whose `snake_case` names are the same in storage, the API and URLs.
///
/// Variants compare in the order written. The calling crate needs `serde` and `strum`.
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($body:tt)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        $(#[$meta])*
        $vis enum $name { $($body)* }

        impl $crate::Word for $name {}
    };
}

/// An enum declared with [`words!`].
pub trait Word: Copy + Into<&'static str> + strum::VariantArray {
    fn as_str(self) -> &'static str {
        self.into()
    }

    fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }
}
