//! Stands in for `debugger` where no code has line tables, or no debugger would read them.

pub(super) enum Registration {}

impl Registration {
    pub(super) fn new(_: &[u8], _: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        None
    }
}
