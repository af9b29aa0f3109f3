//! What passes tell later passes and the emitter about an op. Safety rests on some of it.
//!
//! Facts are not attributes, and the parser makes none, so users' IR cannot state one.
//!
//! **Copying.** An op that does another's work has all of its facts: [`Module::copy_op`] and
//! [`NewOp::inheriting`](super::NewOp::inheriting) carry them together with the attributes. An op
//! that is built afresh has none.

use super::{Attr, Module};
use std::sync::Arc;

/// Declares the facts, each with the name that it is printed under.
macro_rules! facts {
    (
        flags { $($(#[$flag_doc:meta])* $flag:ident $flag_name:literal,)* }
        lists { $($(#[$list_doc:meta])* $list:ident $list_name:literal,)* }
        numbered { $($(#[$doc:meta])* $numbered:ident $name:literal,)* }
    ) => {
        /// Something that is known of an op.
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Fact {
            $($(#[$flag_doc])* $flag,)*
            $($(#[$list_doc])* $list(Arc<[i64]>),)*
            $($(#[$doc])* $numbered(usize),)*
        }

        impl Fact {
            /// The attribute that it is printed as, and the numbers that it adds to that.
            fn spelling(&self) -> (&'static str, Option<Vec<i64>>) {
                match self {
                    $(Self::$flag => ($flag_name, None),)*
                    $(Self::$list(list) => ($list_name, Some(list.to_vec())),)*
                    $(Self::$numbered(number) => ($name, Some(vec![*number as i64])),)*
                }
            }

            /// The facts that are printed as this attribute.
            fn spelled(name: &str, numbers: Vec<i64>) -> Vec<Self> {
                match name {
                    $($flag_name => vec![Self::$flag],)*
                    $($list_name => vec![Self::$list(numbers.into())],)*
                    $($name => numbers.iter().map(|&it| Self::$numbered(it as usize)).collect(),)*
                    _ => Vec::new(),
                }
            }
        }
    };
}

facts! {
    flags {
        /// Of an op that could fail: it is already guarded, or cannot fail, so it needs no check.
        Proven "irjit.proven",
        /// Of a float's conversion to an integer: its value is in range, so it need not saturate.
        InRange "irjit.in_range",
        /// Of a vector's store: it goes past the caches, and a `store_fence` follows. Its address is
        /// a multiple of the vector's size, or of a cache line's.
        Nontemporal "irjit.nontemporal",
        /// Of a view: different indices mean different elements.
        Distinct "irjit.distinct",
        /// Of an op that gives a memref: it stands above a check, a branch or a loop that it was written
        /// behind. So the memref is known to lie within its memory only where it is accessed.
        Lifted "irjit.lifted",

        /// Of an allocation: every element is written before it is read, so it need not be zeroed.
        Uninitialised "irjit.uninitialised",
        /// Of an allocation: it never becomes a result, so it may lie in the runtime's scratch memory.
        Temporary "irjit.temporary",
        /// Of the `memref.alloc` that a `gpu.alloc` has become.
        OnDevice "irjit.on_device",
        /// Of an `llvm.alloca`: it has a constant size, and runs once in each call of its function.
        RunsOnce "irjit.once",
        /// Of an `irjit.own`: its source or its result is a memref of the program, whose memory can
        /// be told from a copy's.
        CopiesMemref "irjit.copies_memref",

        /// Of a loop or another op: it runs only on the way to a failed check or in rare cases, so keep it small.
        Cold "irjit.cold",
        /// Of a loop: it has its final form, which LLVM must not vectorise or unroll.
        Scheduled "irjit.scheduled",
        /// Of a loop: its accesses have their final addresses, which LLVM must not work out in another way.
        StrengthReduced "irjit.strength_reduced",
        /// Of a loop: within one run of it, no iteration touches memory that another writes. A pass
        /// that moves work into the loop, or an allocation out of it, must drop this.
        Independent "irjit.independent",
        /// Of a loop with its final form: no iteration reads what the one before it writes.
        MayLoadAhead "irjit.may_load_ahead",
        /// Of a loop: it goes over the threads of one thread block between two barriers, which is
        /// too little work for a routine.
        BetweenBarriers "irjit.between_barriers",
        /// Of any op: the time from here to the next such op counts for this one's line.
        Profiled "irjit.profiled",

        /// Of the wrapper that is an artifact's entry point.
        EntryPoint "irjit.entry",
        /// Of a function that a kernel of an artifact may pass to C.
        PassedToC "irjit.passed_to_c",
        /// Of a function that an object does not export.
        HiddenFromC "irjit.hidden_from_c",
    }
    lists {
        /// Of a load or store: what to add to each of its indices to reach the element to prefetch.
        Ahead "irjit.ahead",
    }
    numbered {
        /// Of a function: the caller gives up its reference to the memref argument at this position.
        OwnsArgument "irjit.owned",
        /// Of a function and the memref argument at this position: during the call, if its memory
        /// is written then it is reached through this argument alone, and its elements do not overlap.
        NoAlias "irjit.no_alias",
        /// Of an entry point or a step: the runtime holds the argument at this position. It is dense,
        /// has the sizes that its type states, and is never written.
        Held "irjit.held",
        /// Of a function that prepares weights or constants, and of its wrapper: its number.
        Step "irjit.step",
        /// Of a declaration or an indirect call: if Rust is the callee, it writes the argument at
        /// this position.
        RustWrites "irjit.rust_writes",
        /// Of a view: wherever it is used, a run-time test has shown that its elements are distinct
        /// if it is written, and that no write connects it to a view of another root that has the
        /// same number.
        Apart "irjit.apart",
        /// Of a `linalg.index`: the number of its structured op, so that no pass takes it for an
        /// index of another.
        IndexOf "irjit.index_of",
    }
}

/// The facts about one op.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Facts(Vec<Fact>);

impl Facts {
    /// Whether `fact` is known.
    #[inline]
    pub fn has(&self, fact: Fact) -> bool {
        self.0.binary_search(&fact).is_ok()
    }

    /// Makes `fact` known.
    pub fn add(&mut self, fact: Fact) {
        if let Err(at) = self.0.binary_search(&fact) {
            self.0.insert(at, fact);
        }
    }

    /// Forgets the facts that fail `keep`.
    pub fn retain(&mut self, keep: impl FnMut(&Fact) -> bool) {
        self.0.retain(keep);
    }

    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = &Fact> {
        self.0.iter()
    }

    /// The number in [`Fact::Apart`].
    pub fn apart(&self) -> Option<usize> {
        self.iter().find_map(|fact| if let Fact::Apart(group) = fact { Some(*group) } else { None })
    }

    /// The number in [`Fact::Step`].
    pub fn step(&self) -> Option<usize> {
        self.iter().find_map(|fact| if let Fact::Step(step) = fact { Some(*step) } else { None })
    }

    /// The distances in [`Fact::Ahead`].
    pub fn ahead(&self) -> Option<&[i64]> {
        self.iter().find_map(|fact| if let Fact::Ahead(by) = fact { Some(&**by) } else { None })
    }

    /// The positions in each [`Fact::RustWrites`], in order.
    pub fn rust_writes(&self) -> Vec<usize> {
        let position = |fact: &Fact| if let Fact::RustWrites(at) = fact { Some(*at) } else { None };
        self.iter().filter_map(position).collect()
    }
}

/// Facts as text, for people who read the compiler's IR and for tests of one pass.
impl Module {
    /// A copy in which each fact is an attribute, or `None` if there are no facts.
    pub(crate) fn with_facts_spelled(&self) -> Option<Self> {
        let mut copy = None;
        for op in self.walk(self.root) {
            for (name, numbers) in self[op].facts.iter().map(Fact::spelling) {
                let attrs = &mut copy.get_or_insert_with(|| self.clone())[op].attrs;
                let all = |numbers| Attr::i64_array([attrs.ints(name), numbers].concat());
                attrs.set(name, numbers.map_or(Attr::Unit, all));
            }
        }
        copy
    }

    /// Turns the attributes that facts are printed as into facts. Never call it on users' IR.
    pub fn read_facts(&mut self) {
        for op in self.walk(self.root).collect::<Vec<_>>() {
            for (name, value) in self[op].attrs.clone().iter() {
                for fact in Fact::spelled(name, value.as_ints().unwrap_or_default()) {
                    self[op].attrs.remove(name);
                    self[op].facts.add(fact);
                }
            }
        }
    }
}
