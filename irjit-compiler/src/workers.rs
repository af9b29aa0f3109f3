//! Shares compiles out among threads.

use crate::STACK_SIZE;
use std::thread;

/// Runs `work` on up to `threads` threads, this one among them, and gives what each returned. It
/// should take its jobs from a queue, so that a thread which the system refuses leaves them to the others.
pub fn on_threads<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, &work);
        let helpers: Vec<_> = (1..threads).flat_map(spawn).collect();
        let mut results = vec![work()];
        for helper in helpers {
            results.push(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
