//! The driver for passes that replace one op at a time.
//!
//! A pattern gets a builder that inserts before the op, at the op's span. It gives the values that
//! replace the op's results, or `None` to keep the op, changed or not. While it runs, each block
//! around the op holds only the ops before it.

use crate::prelude::*;
use irjit_ir::analysis::cfg::reverse_postorder;

type Pattern<'p> = dyn FnMut(&mut Builder, Op) -> Option<Values> + 'p;

/// Offers every op inside `scope` to `pattern`, each before the ops inside it. What replaces an op
/// is offered in turn, so a pattern may lower in steps, and must not rebuild what it matches.
pub(crate) fn rewrite(
    module: &mut Module,
    scope: Op,
    mut pattern: impl FnMut(&mut Builder, Op) -> Option<Values>,
) {
    Driver { pattern: &mut pattern, inner_first: false, replaced: ValueMap::default() }
        .run(module, scope);
}

/// Offers every op inside `scope` to `pattern` once, each after the ops inside it. What the
/// pattern builds is not offered.
pub(crate) fn rewrite_inner_first(
    module: &mut Module,
    scope: Op,
    mut pattern: impl FnMut(&mut Builder, Op) -> Option<Values>,
) {
    Driver { pattern: &mut pattern, inner_first: true, replaced: ValueMap::default() }
        .run(module, scope);
}

/// As [`rewrite_inner_first`], for a pattern that may fail. No op is offered after the first error.
pub(crate) fn try_rewrite_inner_first<E>(
    module: &mut Module,
    scope: Op,
    mut pattern: impl FnMut(&mut Builder, Op) -> Result<Option<Values>, E>,
) -> Result<(), E> {
    let mut outcome = Ok(());
    rewrite_inner_first(module, scope, |b, op| {
        outcome.as_ref().ok()?;
        pattern(b, op).map_err(|error| outcome = Err(error)).ok()?
    });
    outcome
}

struct Driver<'p> {
    pattern: &'p mut Pattern<'p>,
    inner_first: bool,
    replaced: ValueMap,
}

impl Driver<'_> {
    fn run(mut self, module: &mut Module, scope: Op) {
        self.visit_regions(module, scope);
        if !self.replaced.is_empty() {
            // A pattern may have picked up an old value by looking inside its op.
            for op in module.walk(scope).collect::<Vec<_>>() {
                self.update_operands(&mut module[op]);
            }
        }
    }

    fn update_operands(&self, op: &mut Operation) {
        for operand in &mut op.operands {
            while let Some(&new) = self.replaced.get(operand) {
                *operand = new;
            }
        }
    }

    fn visit_regions(&mut self, module: &mut Module, op: Op) {
        for at in 0..module[op].regions.len() {
            let region = module[op].regions[at];
            if module[region].blocks.len() > 1 {
                // Definitions must come before their uses. Unreachable blocks go.
                let order = reverse_postorder(module, region);
                if module[region].blocks[..] != order[..] {
                    module[region].blocks = order.into();
                }
            }
            for at in 0..module[region].blocks.len() {
                self.visit_block(module, module[region].blocks[at]);
            }
        }
    }

    fn visit_block(&mut self, module: &mut Module, block: Block) {
        let mut pending = module.lend_ops(block);
        pending.reverse();
        while let Some(op) = pending.pop() {
            if !self.replaced.is_empty() {
                self.update_operands(&mut module[op]);
            }
            if self.inner_first {
                self.visit_regions(module, op);
            }
            let (before, span) = (module[block].ops.len(), module[op].span);
            let Some(values) = (self.pattern)(&mut Builder::new(module, block, span), op) else {
                if !self.inner_first {
                    self.visit_regions(module, op);
                }
                module.give_back(block, op);
                continue;
            };
            module.note_edit();
            debug_assert_eq!(
                values.len(),
                module[op].results.len(),
                "results of {}",
                module[op].kind
            );
            let pairs = module[op].results.iter().copied().zip(values);
            self.replaced.extend(pairs.filter(|(old, new)| old != new));
            if !self.inner_first {
                pending.extend(module[block].ops.drain(before..).rev());
            }
        }
    }
}
