//! Loops that leave as soon as a test of their lanes fails, so that scalar code can take over.

use crate::prelude::*;

/// The ways out of one iteration. What is built after each runs only if it was not taken.
#[derive(Default)]
pub(super) struct Exits(Vec<Exit>);

struct Exit {
    from: Block,
    stays: Value,
    rest: Region,
}

impl Exits {
    /// Leaves unless `condition`, a scalar or a vector, holds in every lane.
    pub fn unless(&mut self, b: &mut Builder, condition: Value) {
        let stays = b.all_lanes(condition);
        if b.constant_bool(stays) != Some(true) {
            let rest = b.new_region();
            let block = b.new_block(rest, []);
            self.0.push(Exit { from: std::mem::replace(&mut b.block, block), stays, rest });
        }
    }

    /// Joins all ways: the results are `stayed`, or `left` after an exit.
    pub fn join(self, b: &mut Builder, stayed: Values, left: &[Value]) -> Values {
        self.0.into_iter().rev().fold(stayed, |results, Exit { from, stays, rest }| {
            b.build(NewOp::new(Scf::Yield).group(&results));
            b.block = from;
            let otherwise = b.yielding_region(&[], |_, _| left.into());
            let choice = NewOp::new(Scf::If).operand(stays).results(b.types(left));
            b.values(choice.region(rest).region(otherwise))
        })
    }
}

/// Runs `body` until it takes an exit. Gives the values that that last run began with.
pub(super) fn repeat(
    b: &mut Builder,
    inits: &[Value],
    body: impl FnOnce(&mut Builder, &mut Exits, &[Value]) -> Values,
) -> Values {
    let types = b.types(inits);
    let before = b.region(&types, |b, carried| {
        let (mut exits, [yes, no]) = (Exits::default(), [true, false].map(|it| b.bool(it)));
        let mut next = body(b, &mut exits, carried);
        next.insert(0, yes);
        let joined = exits.join(b, next, &[&[no], carried].concat());
        b.build(NewOp::new(Scf::Condition).operand(joined[0]).group(&joined[1..]));
    });
    let after = b.yielding_region(&types, |_, passed| passed.into());
    let new = NewOp::new(Scf::While).group(inits).results(types);
    b.values(new.region(before).region(after).fact(Fact::Scheduled))
}
