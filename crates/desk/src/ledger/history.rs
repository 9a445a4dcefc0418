//! A purchase's facts or effects as [`RECORDS`](super::record::RECORDS) packs them.

use minicbor::{Decode, Decoder, decode};
use serde::{Deserialize, Deserializer, de};

/// Each item comes as two ids of eight bytes, and then its CBOR.
pub(super) struct History<T> {
    /// A fact's id and its event's, or an effect's number and its cause's id. In rising order.
    pub ids: Vec<(i64, i64)>,
    pub items: Vec<T>,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { ids: Vec::new(), items: Vec::new() }
    }
}

impl<'de, T: Decode<'de, ()>> Deserialize<'de> for History<T> {
    fn deserialize<D: Deserializer<'de>>(cell: D) -> Result<Self, D::Error> {
        Self::unpack(Option::deserialize(cell)?.unwrap_or_default()).map_err(de::Error::custom)
    }
}

impl<'b, T: Decode<'b, ()>> History<T> {
    fn unpack(mut packed: &'b [u8]) -> Result<Self, decode::Error> {
        let mut history = Self::default();
        while !packed.is_empty() {
            history.ids.push((take_id(&mut packed)?, take_id(&mut packed)?));
            let mut decoder = Decoder::new(packed);
            history.items.push(decoder.decode()?);
            packed = &packed[decoder.position()..];
        }
        // No database promises the order of an aggregate.
        if !history.ids.is_sorted() {
            let mut rows = Vec::from_iter(history.ids.into_iter().zip(history.items));
            rows.sort_unstable_by_key(|&(ids, _)| ids);
            (history.ids, history.items) = rows.into_iter().unzip();
        }
        Ok(history)
    }
}

fn take_id(packed: &mut &[u8]) -> Result<i64, decode::Error> {
    let (id, rest) = packed.split_first_chunk().ok_or_else(decode::Error::end_of_input)?;
    *packed = rest;
    Ok(i64::from_be_bytes(*id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_put_in_order_and_one_that_is_cut_short_is_refused() {
        let item =
            |id: i64, text| [&id.to_be_bytes()[..], &[0; 8], &minicbor::to_vec(text).unwrap()].concat();
        let packed = [item(256, "second"), item(1, "first")].concat();
        let History { ids, items } = History::<&str>::unpack(&packed).unwrap();
        assert_eq!((ids, items), (vec![(1, 0), (256, 0)], vec!["first", "second"]));
        let one = item(1, "first");
        assert!((1..one.len()).all(|cut| History::<&str>::unpack(&one[..cut]).is_err()));
    }
}
