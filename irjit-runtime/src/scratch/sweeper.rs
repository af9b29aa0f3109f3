//! A thread that gives back the scratch memory of threads and modules that have stopped calling.
//!
//! It lives only while some is kept, so an idle program ends up with neither.

use super::arena::Arena;
use crate::sync::lock;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

/// Memory that goes unused for a whole period is given back at its end.
const PERIOD: Duration = Duration::from_secs(2);

struct Watched {
    /// The arenas that may have chunks, by their addresses.
    arenas: BTreeMap<usize, Weak<Mutex<Arena>>>,
    has_thread: bool,
}

static WATCHED: Mutex<Watched> = Mutex::new(Watched { arenas: BTreeMap::new(), has_thread: false });

/// Has `arena` reviewed until it is empty. The caller must not hold its lock.
pub(super) fn watch(arena: &Arc<Mutex<Arena>>) {
    let mut watched = lock(&WATCHED);
    watched.arenas.entry(Arc::as_ptr(arena).addr()).or_insert_with(|| Arc::downgrade(arena));
    if !watched.has_thread {
        // If the system refuses, the next arena that grows asks again.
        watched.has_thread = thread::Builder::new().name("irjit-sweeper".into()).spawn(run).is_ok();
    }
}

fn run() {
    loop {
        thread::sleep(PERIOD);
        let mut watched = lock(&WATCHED);
        watched.arenas.retain(|_, arena| {
            arena.upgrade().is_some_and(|arena| {
                let mut arena = lock(&arena);
                arena.review();
                !arena.is_empty()
            })
        });
        if watched.arenas.is_empty() {
            watched.has_thread = false;
            return;
        }
    }
}
