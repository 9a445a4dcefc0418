//! What can be bound to a query.

use minicbor::{Decode, Encode};
use model::*;
use serde::{Deserialize, Deserializer, Serialize, de};
use sqlx::{Arguments, error::BoxDynError, postgres::PgArguments, sqlite::SqliteArguments};

/// A NULL keeps its type, because PostgreSQL fixes a statement's parameter types on first use.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub enum Value {
    Int(Option<i64>),
    Bool(Option<bool>),
    Text(Option<String>),
    Blob(Option<Vec<u8>>),
    /// The type of the items as a NULL, and the items.
    List(Box<Value>, Vec<Value>),
}

pub trait Bind {
    const NULL: Value;

    fn into_value(self) -> Value;
}

/// Binds as JSON text. Reading needs no wrapper.
pub struct Json<T>(pub T);

impl<T: Serialize> Bind for Json<T> {
    const NULL: Value = Value::Text(None);

    fn into_value(self) -> Value {
        Value::Text(Some(serde_json::to_string(&self.0).expect("our types serialise")))
    }
}

/// Binds as CBOR, and reads it back. For facts and effects, which are many and are all read for each fold.
pub struct Cbor<T>(pub T);

impl<T: Encode<()>> Bind for Cbor<T> {
    const NULL: Value = Value::Blob(None);

    fn into_value(self) -> Value {
        minicbor::to_vec(self.0).expect("our types serialise").into_value()
    }
}

impl<'de, T: Decode<'de, ()>> Deserialize<'de> for Cbor<T> {
    fn deserialize<D: Deserializer<'de>>(cell: D) -> Result<Self, D::Error> {
        minicbor::decode(Deserialize::deserialize(cell)?).map(Self).map_err(de::Error::custom)
    }
}

impl Bind for String {
    const NULL: Value = Value::Text(None);

    fn into_value(self) -> Value {
        // PostgreSQL refuses NUL in text, and one such value must not fail its whole batch.
        Value::Text(Some(if self.contains('\0') { self.replace('\0', "\u{fffd}") } else { self }))
    }
}

impl<T: Bind> Bind for Option<T> {
    const NULL: Value = T::NULL;

    fn into_value(self) -> Value {
        self.map_or(T::NULL, T::into_value)
    }
}

impl<T: Bind> Bind for Vec<T> {
    const NULL: Value = T::NULL;

    fn into_value(self) -> Value {
        Value::List(Box::new(T::NULL), self.into_iter().map(T::into_value).collect())
    }
}

/// Makes types bindable as one variant of [`Value`].
macro_rules! bind_as {
    ($variant:ident: $($type:ty),+ => |$value:ident| $inner:expr) => {$(
        impl $crate::db::Bind for $type {
            const NULL: $crate::db::Value = $crate::db::Value::$variant(None);

            fn into_value(self) -> $crate::db::Value {
                let $value = self;
                $inner
            }
        }
    )+};
}

/// Makes enums declared with `model::words!` bindable as text.
macro_rules! bind_words {
    ($($type:ty),+ $(,)?) => {
        $crate::db::bind_as!(Text: $($type),+ => |word| $crate::db::Bind::into_value(model::Word::as_str(word)));
    };
}
pub(crate) use {bind_as, bind_words};

bind_as!(Bool: bool => |flag| Value::Bool(Some(flag)));
bind_as!(Blob: Vec<u8> => |bytes| Value::Blob(Some(bytes)));
bind_as!(Blob: &[u8] => |bytes| bytes.to_vec().into_value());
bind_as!(Int: i64 => |number| Value::Int(Some(number)));
bind_as!(Int: i32, u32, u16 => |number| i64::from(number).into_value());
bind_as!(Int: usize => |count| Value::Int(Some(count.try_into().unwrap_or(i64::MAX))));
bind_as!(Int: Timestamp => |time| time.millis().into_value());
bind_as!(Int: DeliveryId, EventId, FactId, PurchaseId, CustomerId, ReviewId, EvidenceRequestId, EffectNumber => |id| id.0.into_value());
bind_as!(Text: &str, &String => |text| text.to_owned().into_value());
bind_as!(Text: &PurchaseKey, &ChargeId, &RefundId, &PromptId, &ReviewKey => |id| id.as_str().into_value());
bind_as!(Text: Money => |money| Json(money).into_value());
bind_words!(
    Environment,
    EffectKind,
    RefundState,
    RequestState,
    PromptKind,
    Verdict,
    Cause,
    ReviewState,
    Mode,
    Store
);

impl Value {
    pub(super) fn add_to_sqlite(self, arguments: &mut SqliteArguments) -> Result<(), BoxDynError> {
        match self {
            Self::Int(value) => arguments.add(value),
            Self::Bool(value) => arguments.add(value),
            Self::Text(value) => arguments.add(value),
            Self::Blob(value) => arguments.add(value),
            Self::List(_, items) => {
                let items = items.into_iter().map(|item| match item {
                    Self::Int(number) => Ok(serde_json::Value::from(number)),
                    Self::Text(text) => Ok(text.into()),
                    _ => Err("a list holds numbers or text"),
                });
                arguments.add(serde_json::to_string(&items.collect::<Result<Vec<_>, _>>()?)?)
            }
        }
    }

    pub(super) fn add_to_postgres(self, arguments: &mut PgArguments) -> Result<(), BoxDynError> {
        macro_rules! array {
            ($items:ident, $variant:ident) => {{
                let items = $items.into_iter().map(|item| match item {
                    Self::$variant(value) => Ok(value),
                    _ => Err("a list's items have one type"),
                });
                arguments.add(items.collect::<Result<Vec<_>, _>>()?)
            }};
        }
        match self {
            Self::Int(value) => arguments.add(value),
            Self::Bool(value) => arguments.add(value),
            Self::Text(value) => arguments.add(value),
            Self::Blob(value) => arguments.add(value),
            Self::List(item, items) => match *item {
                Self::Int(_) => array!(items, Int),
                Self::Bool(_) => array!(items, Bool),
                Self::Text(_) => array!(items, Text),
                Self::Blob(_) | Self::List(..) => array!(items, Blob),
            },
        }
    }

    pub(super) fn to_null(&self) -> Self {
        match self {
            Self::Int(_) => Self::Int(None),
            Self::Bool(_) => Self::Bool(None),
            Self::Text(_) => Self::Text(None),
            Self::Blob(_) | Self::List(..) => Self::Blob(None),
        }
    }
}

impl Bind for Value {
    const NULL: Value = Value::Text(None);

    fn into_value(self) -> Value {
        self
    }
}
