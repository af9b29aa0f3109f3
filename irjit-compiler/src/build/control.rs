//! Regions, loops and conditionals.

use crate::prelude::*;

// The methods that take closures are compiled once for each caller, so they leave all that they can
// to those that take none.
impl Builder<'_> {
    /// A region of one block. `fill` gets its arguments, and ends it with a terminator.
    pub fn region(&mut self, args: &[Type], fill: impl FnOnce(&mut Builder, &[Value])) -> Region {
        let (mut inside, args) = self.begin_region(args);
        fill(&mut inside, &args);
        inside.current_region()
    }

    /// A region of one block that ends in an `scf.yield` of what `fill` gives.
    pub fn yielding_region(
        &mut self,
        args: &[Type],
        fill: impl FnOnce(&mut Builder, &[Value]) -> Values,
    ) -> Region {
        let (mut inside, args) = self.begin_region(args);
        let results = fill(&mut inside, &args);
        inside.end_with_yield(results)
    }

    /// A builder for the one block of a new region, and the block's arguments.
    fn begin_region(&mut self, args: &[Type]) -> (Builder<'_>, Values) {
        let region = self.new_region();
        let block = self.new_block(region, args.iter().cloned());
        let args = self[block].args.clone();
        (self.at_end_of(block), args)
    }

    fn current_region(&self) -> Region {
        self[self.block].parent
    }

    fn end_with_yield(mut self, results: Values) -> Region {
        self.build(NewOp::new(Scf::Yield).group(&results));
        self.current_region()
    }

    /// An `scf.for` over `[lower, upper, step]`. `body` gets the induction variable and the carried
    /// values, and gives the next ones.
    pub fn for_op(
        &mut self,
        range: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
    ) -> Op {
        let (mut inside, induction_var, carried) = self.begin_for(range, inits);
        let next = body(&mut inside, induction_var, &carried);
        let region = inside.end_with_yield(next);
        self.end_for(range, inits, region)
    }

    fn begin_for(&mut self, range: [Value; 3], inits: &[Value]) -> (Builder<'_>, Value, Values) {
        let (inside, mut args) = self.begin_region(&self.types(&[&range[..1], inits].concat()));
        (inside, args.remove(0), args)
    }

    fn end_for(&mut self, range: [Value; 3], inits: &[Value], body: Region) -> Op {
        let types = self.types(inits);
        self.build(NewOp::new(Scf::For).operands(&range).group(inits).results(types).region(body))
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
        let mut sizes = sizes.to_vec();
        if sizes.len() > 1 {
            sizes[0] = self.outermost_trips(&sizes);
        }
        self.nest_within(&mut Vec::new(), &sizes, body);
    }

    /// The first of `sizes`, or zero if another is. So an empty nest takes no time, however long
    /// its outer loops are.
    pub fn outermost_trips(&mut self, sizes: &[Value]) -> Value {
        let (empty, zero) = (self.is_empty(&sizes[1..]), self.index(0));
        self.select(empty, zero, sizes[0])
    }

    fn nest_within(
        &mut self,
        outer: &mut Vec<Value>,
        sizes: &[Value],
        body: &mut dyn FnMut(&mut Builder, &[Value]),
    ) {
        let Some((&size, inner)) = sizes.split_first() else { return body(self, outer) };
        let range = [self.index(0), size, self.index(1)];
        self.for_op(range, &[], |b, induction_var, _| {
            outer.push(induction_var);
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
        match self.constant_bool(condition) {
            Some(true) => return yes(self),
            Some(false) => return no(self),
            None => {}
        }
        let mut inside = self.begin_side();
        let results = yes(&mut inside);
        let yes = inside.end_with_yield(results);
        let mut inside = self.begin_side();
        let results = no(&mut inside);
        let no = inside.end_with_yield(results);
        self.end_if(condition, yes, no)
    }

    fn begin_side(&mut self) -> Builder<'_> {
        self.begin_region(&[]).0
    }

    fn end_if(&mut self, condition: Value, yes: Region, no: Region) -> Values {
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

    /// Appends a loop over strips of a range. `body` gets the bounds of one, which has at most `size`
    /// iterations.
    pub fn strips(
        &mut self,
        [lower, upper]: [Value; 2],
        size: i64,
        body: impl FnOnce(&mut Builder, [Value; 2]),
    ) -> Op {
        let size = self.index(size);
        self.for_op([lower, upper, size], &[], |b, start, _| {
            let left = b.sub(upper, start);
            let length = b.binary(Arith::MinUI, left, size);
            let end = b.add(start, length);
            body(b, [start, end]);
            Values::new()
        })
    }
}
