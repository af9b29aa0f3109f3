//! The order of the stages, and the names by which the IR can be seen along the way.

use crate::Error;
use crate::pass::{Context, Pass};
use crate::passes::{bufferize, check, graph, import, legalise, lower, schedule};
use crate::stage::{Runner, Stage};
use irjit_ir::ir::Module;

const STAGES: &[Stage] = &[
    import::STAGE,
    graph::STAGE,
    bufferize::STAGE,
    legalise::STAGE,
    check::STAGE,
    schedule::STAGE,
    lower::STAGE,
];

/// What a kernel for a device goes through, in the middle of the import stage.
const DEVICE_STAGES: &[Stage] = &[
    #[cfg(feature = "cuda")]
    crate::passes::device::STAGE,
];

/// A place in the pipeline: in this stage, after so many of its passes, or else at its end.
type Place = (usize, Option<usize>);

/// Every place that has a name, in order. The second run of the pass `name` is called `name-2`, and
/// a stage hides a pass of its own name.
fn places() -> Vec<(String, Place)> {
    let (mut places, mut earlier) = (Vec::new(), Vec::new());
    for (number, stage) in STAGES.iter().enumerate() {
        for (before, pass) in stage.passes().enumerate() {
            let name = match earlier.iter().filter(|&&it| it == pass.name).count() {
                0 => pass.name.to_owned(),
                runs => format!("{}-{}", pass.name, runs + 1),
            };
            earlier.push(pass.name);
            if name != stage.name {
                places.push((name, (number, Some(before + 1))));
            }
        }
        places.push((stage.name.to_owned(), (number, None)));
    }
    places
}

fn unknown(name: &str) -> Error {
    let names = Vec::from_iter(places().into_iter().map(|place| place.0)).join(", ");
    Error::Options(format!("there is no pass or stage `{name}`; in order, they are {names}"))
}

/// Runs the pipeline on a copy of the program, to its end or up to and including the pass or the
/// stage called `last`.
pub(crate) fn run(context: &Context, last: Option<&str>) -> Result<Module, Error> {
    let (last_stage, passes) = match last {
        Some(name) => places().iter().find(|it| it.0 == name).ok_or_else(|| unknown(name))?.1,
        None => (STAGES.len() - 1, None),
    };
    let mut module = context.program.module.clone();
    let mut runner = Runner::new(&mut module, context);
    STAGES[..last_stage].iter().try_for_each(|stage| runner.stage(stage))?;
    match passes {
        Some(count) => runner.first_passes(&STAGES[last_stage], count)?,
        None => runner.stage(&STAGES[last_stage])?,
    }
    Ok(module)
}

/// Runs the pipeline for its remarks.
pub(crate) fn explain(context: &Context) -> Result<(), Error> {
    check::remark_on_remaining(&run(context, None)?, context);
    Ok(())
}

/// Runs one pass on a copy of the program, which may state facts. The pass may be one that only
/// devices have.
pub(crate) fn run_one(context: &Context, name: &str) -> Result<Module, Error> {
    let mut passes = STAGES.iter().chain(DEVICE_STAGES).flat_map(Stage::passes);
    let pass: &Pass = passes.find(|pass| pass.name == name).ok_or_else(|| unknown(name))?;
    let mut module = context.program.module.clone();
    module.read_facts();
    Runner::new(&mut module, context).pass(pass)?;
    Ok(module)
}
