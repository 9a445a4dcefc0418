//! Takes the base64 off the JWSs in a body, and puts it back byte for byte.
//!
//! Apple nests one JWS in another, each under the same long header. What is left without the headers and the
//! two rounds of base64 is a tenth of the size, and is JSON that a dictionary can shorten again.

use base64_simd::URL_SAFE_NO_PAD as BASE64;
use memchr::{memchr, memmem};
use minicbor::{Decode, Encode, bytes::ByteVec, decode};

/// The most that peeling adds to a body, which is when it finds no JWS.
pub(super) const OVERHEAD: usize = 8;
/// An ES256 signature in base64.
const SIGNATURE_CHARS: usize = 86;

/// This is stored, so its numbers never change.
#[derive(Encode, Decode)]
#[cbor(flat)]
enum Piece {
    #[n(0)]
    Text(#[n(0)] ByteVec),
    #[n(1)]
    Jws {
        #[n(0)]
        payload: Vec<Piece>,
        #[n(1)]
        signature: ByteVec,
    },
}

/// Finds the JWSs that have one header.
pub(super) struct Peeler {
    /// With its dot.
    header: Vec<u8>,
    /// Its first bytes, which are several times quicker to search for than all of it.
    start: memmem::Finder<'static>,
}

impl Peeler {
    pub fn new(header: &str) -> Self {
        let header = format!("{header}.").into_bytes();
        Self { start: memmem::Finder::new(&header[..header.len().min(32)]).into_owned(), header }
    }

    pub fn peel(&self, body: &[u8]) -> Vec<u8> {
        minicbor::to_vec(self.pieces(body)).expect("our types serialise")
    }

    pub fn restore(&self, peeled: &[u8]) -> Result<Vec<u8>, decode::Error> {
        Ok(self.join(&minicbor::decode::<Vec<Piece>>(peeled)?))
    }

    fn pieces(&self, mut text: &[u8]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while let Some((before, jws, after)) = self.first_jws(text) {
            pieces.extend([Piece::Text(before.to_vec().into()), jws]);
            text = after;
        }
        pieces.push(Piece::Text(text.to_vec().into()));
        pieces
    }

    /// The decoder takes only what the encoder would have written. From any other JWS on, all stays text.
    fn first_jws<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], Piece, &'a [u8])> {
        let mut starts = self.start.find_iter(text).map(|at| text.split_at(at));
        let (before, rest) =
            starts.find_map(|(before, jws)| Some((before, jws.strip_prefix(&self.header[..])?)))?;
        let (payload, rest) = rest.split_at(memchr(b'.', rest)?);
        let (signature, after) = rest[1..].split_at_checked(SIGNATURE_CHARS)?;
        let signature = BASE64.decode_to_vec(signature).ok()?.into();
        let payload = self.pieces(&BASE64.decode_to_vec(payload).ok()?);
        Some((before, Piece::Jws { payload, signature }, after))
    }

    fn join(&self, pieces: &[Piece]) -> Vec<u8> {
        let mut text = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Text(bytes) => text.extend_from_slice(bytes),
                Piece::Jws { payload, signature } => {
                    text.extend_from_slice(&self.header);
                    BASE64.encode_append(self.join(payload), &mut text);
                    text.push(b'.');
                    BASE64.encode_append(&signature[..], &mut text);
                }
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jws(payload: &str) -> String {
        format!("HEADER.{}.{}", BASE64.encode_to_string(payload), BASE64.encode_to_string([7; 64]))
    }

    fn body() -> String {
        format!("<{}>", jws(&format!("[{},{}]", jws("one"), jws("four"))))
    }

    #[test]
    fn the_stored_form_holds_each_payload_and_signature_bare() {
        let signature = format!("5840{}", "07".repeat(64));
        let (one, four) = ("830181820043".to_owned() + "6f6e65", "830181820044".to_owned() + "666f7572");
        let payload = format!("858200415b{one}{signature}8200412c{four}{signature}8200415d");
        let stored = format!("838200413c8301{payload}{signature}8200413e");
        assert_eq!(hex::encode(Peeler::new("HEADER").peel(body().as_bytes())), stored);
    }

    #[test]
    fn a_header_that_only_begins_like_ours_is_passed_over() {
        let start = "{the same first thirty-two bytes}";
        let (peeler, body) =
            (Peeler::new(&format!("{start}HEADER")), format!("{start}OTHER.. {start}{}", jws("one")));
        assert_eq!(peeler.pieces(body.as_bytes()).len(), 3);
        assert_eq!(peeler.restore(&peeler.peel(body.as_bytes())).unwrap(), body.as_bytes());
    }

    #[test]
    fn a_body_comes_back_exactly_whichever_byte_is_changed_and_wherever_it_is_cut() {
        let (peeler, body) = (Peeler::new("HEADER"), body().into_bytes());
        for at in 0..body.len() {
            let changed = b"ABQ_=.+ \n\0\xff".map(|byte| [&body[..at], &[byte], &body[at + 1..]].concat());
            for body in changed.iter().map(Vec::as_slice).chain([&body[..at], &body[at..]]) {
                assert_eq!(peeler.restore(&peeler.peel(body)).unwrap(), body);
            }
        }
    }
}
