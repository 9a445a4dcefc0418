//! Keeps each event's body once, byte-exact and compressed against the text that such bodies share.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use model::EventId;
use providers::Dictionary;
use quick_cache::sync::Cache;
use serde::Deserialize;
use zstd::{bulk::Decompressor, dict::EncoderDictionary, zstd_safe::CCtx};

use super::{
    MAX_BODY_BYTES,
    peel::{self, Peeler},
};
use crate::{
    Desk, Result,
    db::{Tx, insert, sql, values},
};

/// The dictionary does the work: higher levels save 1% of the bytes for 7% more CPU.
const LEVEL: i32 = 1;
/// No entropy coding, which gains little once the base64 is off.
const PEELED_LEVEL: i32 = -1;

pub(crate) struct Bodies(Cache<i64, Arc<Prepared>>);

struct Prepared {
    source: Arc<Dictionary>,
    encoder: EncoderDictionary<'static>,
    peeler: Option<Peeler>,
    stored: AtomicBool,
}

pub(super) struct Body {
    compressed: Vec<u8>,
    dictionary: Option<Arc<Prepared>>,
}

impl Default for Bodies {
    fn default() -> Self {
        Self(Cache::new(256))
    }
}

impl Bodies {
    pub(super) fn compress(&self, body: &[u8], dictionary: Option<&Arc<Dictionary>>) -> Body {
        thread_local!(static CONTEXT: RefCell<CCtx<'static>> = RefCell::new(CCtx::create()));

        let dictionary = dictionary.map(|dictionary| self.prepared(dictionary));
        let peeled = dictionary.as_ref().and_then(|prepared| Some(prepared.peeler.as_ref()?.peel(body)));
        let body = peeled.as_deref().unwrap_or(body);
        let mut compressed = Vec::with_capacity(zstd::zstd_safe::compress_bound(body.len()));
        CONTEXT
            .with_borrow_mut(|context| match &dictionary {
                Some(prepared) => {
                    context.compress_using_cdict(&mut compressed, body, prepared.encoder.as_cdict())
                }
                None => context.compress(&mut compressed, body, LEVEL),
            })
            .expect("the buffer holds the worst case");
        compressed.shrink_to_fit();
        Body { compressed, dictionary }
    }

    fn prepared(&self, source: &Arc<Dictionary>) -> Arc<Prepared> {
        let Ok(prepared) = self.0.get_or_insert_with(&source.id, || {
            let peeler = source.jws_header.as_deref().map(Peeler::new);
            let level = if peeler.is_some() { PEELED_LEVEL } else { LEVEL };
            let encoder = EncoderDictionary::copy(&source.content, level);
            Ok::<_, std::convert::Infallible>(Arc::new(Prepared {
                source: source.clone(),
                encoder,
                peeler,
                stored: false.into(),
            }))
        });
        prepared
    }
}

/// The dictionaries that a transaction wrote. A rollback takes them with it.
#[must_use]
pub(super) struct Written<'a>(BTreeMap<i64, &'a Prepared>);

impl Written<'_> {
    pub fn committed(self) {
        self.0.values().for_each(|prepared| prepared.stored.store(true, Ordering::Relaxed));
    }
}

/// Also writes those of their dictionaries that may not be in the database yet.
pub(super) async fn store<'a>(tx: &mut Tx, bodies: &[(EventId, &'a Body)]) -> Result<Written<'a>> {
    let (mut rows, mut new) = (insert("bodies (event_id, dictionary_id, body)", ""), BTreeMap::new());
    for &(event, Body { compressed, dictionary }) in bodies {
        let dictionary = dictionary.as_deref();
        rows.row(values![event, dictionary.map(|it| it.source.id), &compressed[..]]);
        new.extend(dictionary.filter(|it| !it.stored.load(Ordering::Relaxed)).map(|it| (it.source.id, it)));
    }
    rows.run(tx).await?;
    let dictionaries =
        new.iter().map(|(&id, it)| values![id, &it.source.content[..], it.source.jws_header.as_ref()]);
    insert("dictionaries (id, content, jws_header)", "ON CONFLICT DO NOTHING")
        .rows(dictionaries)
        .run(tx)
        .await?;
    Ok(Written(new))
}

#[derive(Deserialize)]
struct Stored {
    body: Vec<u8>,
    content: Option<Vec<u8>>,
    jws_header: Option<String>,
}

impl Desk {
    /// An event's body exactly as it arrived, or `None` once it has been retired or erased.
    pub async fn body(&self, event: EventId) -> Result<Option<Vec<u8>>> {
        let query = sql("SELECT b.body, d.content, d.jws_header
                         FROM bodies b LEFT JOIN dictionaries d ON d.id = b.dictionary_id WHERE b.event_id = $1");
        let stored = query.bind(event).optional(&self.db).await?;
        let Some(Stored { body, content: dictionary, jws_header }) = stored else { return Ok(None) };
        let body = Decompressor::with_dictionary(&dictionary.unwrap_or_default())?
            .decompress(&body, MAX_BODY_BYTES + peel::OVERHEAD)?;
        Ok(Some(match jws_header {
            Some(header) => Peeler::new(&header).restore(&body).map_err(std::io::Error::other)?,
            None => body,
        }))
    }
}
