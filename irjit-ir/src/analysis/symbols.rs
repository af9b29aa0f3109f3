//! Which of a module's symbols refer to which.

use crate::ir::{Attr, Module, Name, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

type Edges = FxHashMap<Op, SmallVec<[Op; 4]>>;

/// The references among the functions, globals and other symbols at the top of a module.
#[derive(Debug)]
pub struct SymbolGraph {
    /// The symbols by name.
    pub symbols: FxHashMap<Name, Op>,
    targets: Edges,
    referrers: Edges,
}

impl SymbolGraph {
    /// Finds every reference.
    pub fn of(module: &Module) -> Self {
        let symbols = module.symbols(module.root);
        let (mut targets, mut referrers) = (Edges::default(), Edges::default());
        for &symbol in &module[module.top()].ops {
            for op in module.walk(symbol) {
                for (_, attr) in module[op].attrs.iter() {
                    if let Attr::Symbol(path) = attr
                        && let Some(&target) = path.first().and_then(|name| symbols.get(name))
                    {
                        targets.entry(symbol).or_default().push(target);
                        referrers.entry(target).or_default().push(symbol);
                    }
                }
            }
        }
        Self { symbols, targets, referrers }
    }

    /// The symbols that `symbol` names, once for each time.
    pub fn targets(&self, symbol: Op) -> &[Op] {
        self.targets.get(&symbol).map_or(&[], SmallVec::as_slice)
    }

    /// The symbols that name `symbol`, once for each time.
    pub fn referrers(&self, symbol: Op) -> &[Op] {
        self.referrers.get(&symbol).map_or(&[], SmallVec::as_slice)
    }

    /// `symbol` and all that it reaches.
    pub fn reached_from(&self, symbol: Op) -> FxHashSet<Op> {
        closure([symbol], |op| self.targets(op))
    }

    /// `symbol` and all that reach it.
    pub fn reaching(&self, symbol: Op) -> FxHashSet<Op> {
        closure([symbol], |op| self.referrers(op))
    }
}

/// `starts` and all that any number of `steps` lead to.
pub fn closure<'a, T: Copy + Eq + std::hash::Hash + 'a>(
    starts: impl IntoIterator<Item = T>,
    steps: impl Fn(T) -> &'a [T],
) -> FxHashSet<T> {
    let mut seen = FxHashSet::default();
    let mut pending: Vec<T> = starts.into_iter().collect();
    while let Some(item) = pending.pop() {
        if seen.insert(item) {
            pending.extend(steps(item));
        }
    }
    seen
}
