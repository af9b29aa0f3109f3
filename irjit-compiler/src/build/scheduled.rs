//! Control flow that has its final form: neither a later pass nor LLVM transforms these loops.

use crate::prelude::*;

impl Builder<'_> {
    /// As [`Self::for_loop`]. A loop that is known to run at most once is not built as one.
    pub fn scheduled_loop(
        &mut self,
        range: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
    ) -> Values {
        match range.map(|it| self.constant_int(it)) {
            [Some(begin), Some(end), _] if end <= begin => inits.into(),
            [Some(begin), Some(end), Some(step)] if end.abs_diff(begin) <= step as u64 => {
                body(self, range[0], inits)
            }
            _ => {
                let op = self.for_op(range, inits, body);
                self[op].facts.add(Fact::Scheduled);
                self[op].results.clone()
            }
        }
    }

    /// As [`Self::scheduled_loop`], with nothing carried.
    pub fn each(&mut self, range: [Value; 3], body: impl FnOnce(&mut Builder, Value)) {
        self.scheduled_loop(range, &[], |b, index, _| {
            body(b, index);
            Values::new()
        });
    }

    /// The range from zero to `end`.
    pub fn up_to(&mut self, end: Value, step: i64) -> [Value; 3] {
        [self.index(0), end, self.index(step)]
    }

    /// An `scf.if` with two sides and no results.
    pub fn either(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Builder),
        no: impl FnOnce(&mut Builder),
    ) {
        let yes = |b: &mut Builder| {
            yes(b);
            Values::new()
        };
        self.if_else(condition, yes, |b| {
            no(b);
            Values::new()
        });
    }
}
