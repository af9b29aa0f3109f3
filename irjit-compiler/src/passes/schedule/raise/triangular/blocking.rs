//! Chooses how a nest is cut into blocks, and shows that no dependence is reversed.
//!
//! Each run of an update has a *coordinate* along each blocked axis, which is one of its induction
//! variables. Runs are ordered by the blocks of their coordinates, then by phase, then as written. An
//! update's loads move with it, and one that serves several updates is repeated.

use super::nest::{Nest, Role, Update};
use crate::analysis::dependence::{Access, Loop, lone, may_meet_where};
use crate::analysis::linear::Linear;
use crate::chooser::Chooser;
use crate::passes::schedule::raise::statement::Accumulator;
use crate::prelude::*;
use std::cmp::Ordering;
use std::ops::RangeInclusive;

/// When something runs within its block. Copies of the nest have the even numbers, and between them
/// lies the rectangle of each product.
pub(super) type Phase = usize;

pub(super) fn phase_of_rectangle(product: usize) -> Phase {
    2 * product + 1
}

pub(super) struct Blocking<'n, 'a> {
    pub nest: &'n Nest<'a>,
    /// The induction variables of the first product that are blocked.
    pub axes: Values,
    /// For each update, its coordinate along each axis.
    pub coordinates: Vec<Values>,
    /// For each update. The store of a product whose rectangles have all its terms is in their phase.
    pub phases: Vec<Phase>,
}

/// An access, as a part of the update with this number.
struct Event<'a> {
    original: &'a Access,
    /// The same, in the loops of the update as well as its own.
    access: Access,
    update: usize,
    is_in_rectangle: bool,
    /// Whether it is the load or the store of the update's own accumulator.
    is_accumulator: bool,
}

/// The runs of two events that may touch one element, the first before the second.
struct Dependence<'e> {
    events: [&'e Event<'e>; 2],
    /// How the loops around both may compare.
    orders: Vec<Vec<Ordering>>,
}

impl<'n, 'a> Blocking<'n, 'a> {
    /// Blocks along one axis have the larger rectangles, and so come first.
    pub fn of(module: &Module, chooser: &Chooser, nest: &'n Nest<'a>) -> Option<Self> {
        let leader = nest.updates.iter().find(|it| it.product() == Some(0))?;
        let [rows, columns] = nest.products[0].axes(leader.target);
        let mut choices: [Values; 3] =
            [smallvec![columns], smallvec![rows], smallvec![rows, columns]];
        choices.rotate_left(chooser.pick(0, &[1, 2]));
        let events = events(module, nest);
        let dependences = dependences(module, nest, &events);
        choices.into_iter().find_map(|axes| {
            let mut blocking = Self::along(nest, leader, axes)?;
            blocking.order(module, &dependences).then_some(blocking)
        })
    }

    fn along(nest: &'n Nest<'a>, leader: &'n Update<'a>, axes: Values) -> Option<Self> {
        let all = |update| axes.iter().map(|&it| coordinate(nest, leader, it, update)).collect();
        let coordinates: Vec<Values> = nest.updates.iter().map(all).collect::<Option<_>>()?;
        let fits = |(update, own): (&Update, &Values)| {
            let is_kept = update.product().map(|it| &nest.products[it]).is_none_or(|product| {
                own.iter().all(|it| product.kept.contains(it))
                    && own.windows(2).all(|it| it[0] != it[1])
                    && product.gains_from(own)
            });
            // A carried sum lies in the scratch memory of its own block.
            is_kept && nest.sums_for(update).all(|(at, _)| coordinates[at] == *own)
        };
        let phases = nest.updates.iter().map(|it| *nest.phases_for(it).end()).collect();
        nest.updates.iter().zip(&coordinates).all(fits).then_some(Self {
            nest,
            axes,
            coordinates,
            phases,
        })
    }

    /// Moves the updates that rectangles depend on ahead of them. Gives whether all is then in order.
    fn order(&mut self, module: &Module, dependences: &[Dependence]) -> bool {
        if dependences.iter().any(|it| self.may_go_back(module, it)) {
            return false;
        }
        while let Some(reversed) = dependences.iter().find(|it| self.is_reversed(module, it)) {
            let first = reversed.events[0];
            match self.phases[first.update].checked_sub(2) {
                Some(earlier) if !first.is_in_rectangle => self.phases[first.update] = earlier,
                _ => return false,
            }
        }
        let mut updates = self.nest.updates.iter().zip(&self.phases);
        updates.all(|(update, phase)| self.nest.phases_for(update).contains(phase))
    }

    /// Whether the second run may have a lower coordinate than the first.
    fn may_go_back(&self, module: &Module, dependence: &Dependence) -> bool {
        let [first, second] = dependence.events.map(|it| &self.coordinates[it.update]);
        first.iter().zip(second).any(|(&first, &second)| {
            let gap = Linear { constant: -1, ..lone(first) };
            dependence.may_occur(module, &[[gap, Linear::default().plus(-1, &lone(second))]])
        })
    }

    /// Whether the two runs may lie in one block, in phases that do not keep their order.
    fn is_reversed(&self, module: &Module, dependence: &Dependence) -> bool {
        let [first, second] = dependence.events;
        let [early, late] = dependence.events.map(|event| {
            let product =
                self.nest.updates[event.update].product().filter(|_| event.is_in_rectangle);
            product.map_or(self.phases[event.update], phase_of_rectangle)
        });
        let keeps_order = early < late || early == late && !first.is_in_rectangle;
        // The phases give an accumulator its terms in order.
        if keeps_order
            || first.update == second.update && first.is_accumulator && second.is_accumulator
        {
            return false;
        }
        let mut sums = self.limits(first, second);
        sums.extend(self.limits(second, first).into_iter().map(|[own, other]| [other, own]));
        dependence.may_occur(module, &sums)
    }

    /// A term of a rectangle is within its limits for all coordinates in the block, and so for those of
    /// `other`. Gives each such limit as a sum in the run of `event` and one in that of `other`.
    fn limits(&self, event: &Event, other: &Event) -> Vec<[Linear; 2]> {
        let number = self.nest.updates[event.update].product().filter(|_| event.is_in_rectangle);
        let (own, others) = (&self.coordinates[event.update], &self.coordinates[other.update]);
        let mut sums = Vec::new();
        for limit in number.into_iter().flat_map(|it| self.nest.products[it].limits(own)) {
            for (&own, &other) in own.iter().zip(others).filter(|it| limit.variables.contains(it.0))
            {
                let sign = limit.sum.coefficient(own);
                let rest = limit.sum.clone().plus(-sign, &lone(own));
                sums.push([rest, Linear::default().plus(sign, &lone(other))]);
            }
        }
        sums
    }
}

impl Nest<'_> {
    /// The carried sums that `update` takes: the number of each one's start, and of its product.
    fn sums_for(&self, update: &Update) -> impl Iterator<Item = (usize, usize)> {
        self.updates.iter().enumerate().filter_map(|(at, start)| match start.role {
            Role::Start(number) if start.op != update.op && update.slice.contains(&start.op) => {
                Some((at, number))
            }
            _ => None,
        })
    }

    /// The phases in which an update finds its sums ready, and gives its own their terms in order.
    fn phases_for(&self, update: &Update) -> RangeInclusive<Phase> {
        let ready = self.sums_for(update).map(|it| phase_of_rectangle(it.1) + 1).max().unwrap_or(0);
        let last = 2 * self.products.len();
        let Some(number) = update.product() else { return ready..=last };
        let (product, own) = (&self.products[number], phase_of_rectangle(number));
        match update.role {
            Role::Store(_) if !product.has_rest() => own..=own,
            Role::Store(_) if !product.starts_early => ready.max(own + 1)..=last,
            _ => ready..=own - 1,
        }
    }
}

impl Update<'_> {
    pub fn product(&self) -> Option<usize> {
        match self.role {
            Role::Other => None,
            Role::Store(number) | Role::Start(number) => Some(number),
        }
    }
}

/// The induction variable that places `update` along `axis`. Any would be safe, but the one that
/// indexes its target as `axis` does the leader's is likely to keep the dependences.
fn coordinate(nest: &Nest, leader: &Update, axis: Value, update: &Update) -> Option<Value> {
    let variables = || update.loops.iter().map(|it| it.induction_var);
    let is_inside = |variable: &Value| variables().any(|it| it == *variable);
    if update.product().is_none_or(|it| it == 0) && nest.products[0].kept.iter().all(is_inside) {
        return Some(axis);
    }
    let subscripts = leader.target.subscripts();
    let at = subscripts.iter().position(|it| it.coefficient(axis) != 0)?;
    let own = update.target.subscripts();
    let own = if own.len() == subscripts.len() { own.get(at) } else { own.last() };
    let indexes = |&variable: &Value| own.is_some_and(|it| it.coefficient(variable) != 0);
    variables().rfind(indexes).or(Some(axis).filter(is_inside))
}

fn events<'a>(module: &Module, nest: &Nest<'a>) -> Vec<Event<'a>> {
    let mut events = Vec::new();
    for (number, update) in nest.updates.iter().enumerate() {
        let product = update.product().map(|it| &nest.products[it]);
        let mut accumulators = Vec::new();
        if let Some(statement) = product.map(|it| &it.statement)
            && let Accumulator::Stored(store) = statement.accumulator
        {
            accumulators.push(store);
            accumulators.extend(
                module.defining_op(statement.before).and_then(|it| nest.accesses.of_op(it)),
            );
        }
        let mut add = |original: &'a Access, loops: &[Loop], is_in_rectangle| {
            let mut access = original.clone();
            access.loops.extend(loops.iter().filter(|it| !original.loops.contains(it)));
            let is_accumulator = accumulators.iter().any(|it| it.op == original.op);
            events.push(Event {
                original,
                access,
                update: number,
                is_in_rectangle,
                is_accumulator,
            });
        };
        let runs = |&&op: &&Op| match (update.role, product) {
            (Role::Store(_), Some(product)) => product.has_rest(),
            (Role::Start(_), Some(product)) => op != update.op || product.starts_early,
            _ => true,
        };
        let own: FxHashSet<_> =
            update.slice.iter().filter(runs).flat_map(|&it| module.walk(it)).collect();
        for access in nest.accesses.list.iter().filter(|it| own.contains(&it.op)) {
            add(access, &update.loops, false);
        }
        if let Some(statement) = product.map(|it| &it.statement) {
            statement
                .inputs
                .iter()
                .chain(&accumulators)
                .for_each(|it| add(it, &statement.loops, true));
        }
    }
    events
}

fn dependences<'e>(module: &Module, nest: &Nest, events: &'e [Event<'e>]) -> Vec<Dependence<'e>> {
    let place = |event: &Event| nest.accesses.list.iter().position(|it| it.op == event.original.op);
    let between = |first: &'e Event<'e>, second: &'e Event<'e>| {
        let loops = first.original.loops.iter().zip(&second.original.loops);
        let common = vec![Ordering::Equal; loops.take_while(|(a, b)| a == b).count()];
        let carried = (0..common.len()).map(|depth| [&common[..depth], &[Ordering::Less]].concat());
        let mut orders: Vec<_> = carried.collect();
        orders.extend((place(first) < place(second)).then_some(common));
        orders.retain(|it| may_meet_where(module, &first.access, &second.access, it, &[]));
        Dependence { events: [first, second], orders }
    };
    let pairs = events.iter().flat_map(|first| events.iter().map(move |second| (first, second)));
    let conflicts = pairs.filter(|(first, second)| first.access.writes || second.access.writes);
    conflicts
        .map(|(first, second)| between(first, second))
        .filter(|it| !it.orders.is_empty())
        .collect()
}

impl Dependence<'_> {
    /// Whether it may occur where no pair of `sums` adds up to less than zero.
    fn may_occur(&self, module: &Module, sums: &[[Linear; 2]]) -> bool {
        let [first, second] = self.events.map(|it| &it.access);
        self.orders.iter().any(|order| may_meet_where(module, first, second, order, sums))
    }
}
