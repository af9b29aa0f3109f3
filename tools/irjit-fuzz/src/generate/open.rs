//! A loop that carries any number of values, from where it begins to where it ends.

use super::writer::{Size, Writer, list};

/// A value with its type.
pub type Start = (String, &'static str);

pub struct Open {
    pub index: String,
    pub carried: Vec<String>,
    results: Vec<String>,
    types: Vec<&'static str>,
}

impl Open {
    /// Begins a loop up to `size`, now and then from one.
    pub fn up_to(w: &mut Writer, size: &Size, starts: &[Start]) -> Self {
        let first = w.pick(&[0, 0, 0, 1]);
        let lower = w.index(first);
        Self::between(w, [&lower, &size.value], starts)
    }

    pub fn between(w: &mut Writer, [lower, upper]: [&str; 2], starts: &[Start]) -> Self {
        let (step, index) = (w.index(1), w.fresh());
        let [carried, results] = [0; 2].map(|_| Vec::from_iter(starts.iter().map(|_| w.fresh())));
        let types = Vec::from_iter(starts.iter().map(|it| it.1));
        let head = format!("scf.for {index} = {lower} to {upper} step {step}");
        let pairs =
            list(carried.iter().zip(starts).map(|(it, start)| format!("{it} = {}", start.0)));
        w.line(&match starts {
            [] => format!("{head} {{"),
            _ => format!("{} = {head} iter_args({pairs}) -> ({}) {{", list(&results), list(&types)),
        });
        Self { index, carried, results, types }
    }

    /// What it carries, for a loop inside it to start from.
    pub fn passed(&self) -> Vec<Start> {
        self.carried.iter().cloned().zip(self.types.iter().copied()).collect()
    }

    /// Ends it, and gives its results.
    pub fn close(&self, w: &mut Writer, next: &[String]) -> Vec<String> {
        if !next.is_empty() {
            w.line(&format!("scf.yield {} : {}", list(next), list(&self.types)));
        }
        w.line("}");
        self.results.clone()
    }
}
