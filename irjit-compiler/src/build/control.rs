//! Regions, loops and conditionals.

use crate::passes::prelude::*;

impl Builder<'_> {
    /// A region of one block. `fill` gets its arguments, and ends it with a terminator.
    pub fn region(&mut self, args: &[Type], fill: impl FnOnce(&mut Builder, &[Value])) -> Region {
        let region = self.new_region();
        let block = self.new_block(region, args.iter().cloned());
        let args = self[block].args.clone();
        fill(&mut self.at_end_of(block), &args);
        region
    }

    /// A region of one block that ends in an `scf.yield` of what `fill` gives.
    pub fn yielding_region(
        &mut self,
        args: &[Type],
        fill: impl FnOnce(&mut Builder, &[Value]) -> Values,
    ) -> Region {
        self.region(args, |b, args| {
            let results = fill(b, args);
            b.build(NewOp::new(Scf::Yield).group(&results));
        })
    }

    /// An `scf.for` over `[lower, upper, step]`. `body` gets the counter and the carried values,
    /// and gives the next ones.
    pub fn for_op(
        &mut self,
        range: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
    ) -> Op {
        let types = self.types(inits);
        let args = [&[self.ty(range[0]).clone()], &types[..]].concat();
        let region = self.yielding_region(&args, |b, args| body(b, args[0], &args[1..]));
        self.build(NewOp::new(Scf::For).operands(&range).group(inits).results(types).region(region))
    }

    /// The results of [`Self::for_op`].
    pub fn for_loop(
        &mut self,
        range: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
    ) -> Values {
        let op = self.for_op(range, inits, body);
        self[op].results.clone()
    }

    /// Loops over every index below `sizes`, the last fastest.
    pub fn nest(&mut self, sizes: &[Value], body: &mut dyn FnMut(&mut Builder, &[Value])) {
        self.nest_within(&mut Vec::new(), sizes, body);
    }

    fn nest_within(
        &mut self,
        outer: &mut Vec<Value>,
        sizes: &[Value],
        body: &mut dyn FnMut(&mut Builder, &[Value]),
    ) {
        let Some((&size, inner)) = sizes.split_first() else { return body(self, outer) };
        let range = [self.index(0), size, self.index(1)];
        self.for_op(range, &[], |b, counter, _| {
            outer.push(counter);
            b.nest_within(outer, inner, body);
            Values::new()
        });
    }

    /// The results of an `scf.if`. With a constant condition, only that side is built.
    pub fn if_else(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Builder) -> Values,
        no: impl FnOnce(&mut Builder) -> Values,
    ) -> Values {
        match self.constant(condition).and_then(Attr::as_bool) {
            Some(true) => return yes(self),
            Some(false) => return no(self),
            None => {}
        }
        let yes = self.yielding_region(&[], |b, _| yes(b));
        let no = self.yielding_region(&[], |b, _| no(b));
        let types = self.types(&self[self.terminator(self.entry(yes))].operands);
        self.values(NewOp::new(Scf::If).operand(condition).results(types).region(yes).region(no))
    }

    /// An `scf.if` with no results.
    pub fn if_then(&mut self, condition: Value, yes: impl FnOnce(&mut Builder)) {
        let yes = |b: &mut Builder| {
            yes(b);
            Values::new()
        };
        self.if_else(condition, yes, |_| Values::new());
    }
}
