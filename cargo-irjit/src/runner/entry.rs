//! The function to call, and the values that fit it.

use crate::failure::{Failure, usage};
use crate::output;
use crate::report::MessageFormat;
use crate::value::{NumberType, Value};
use anyhow::{Context, Result, ensure};
use irjit_ir::Program;
use irjit_ir::diagnostic::nearest;
use irjit_ir::interface::{Access, Boundary, Element, Kernel};
use irjit_ir::ir::{Extent, Signedness, Type};
use std::fmt;

/// A function that the command can call.
pub struct Entry {
    pub symbol: String,
    /// As the IR spells it, with the arguments' names.
    signature: String,
    pub params: Vec<Port>,
    pub results: Vec<Port>,
}

/// An argument or a result.
pub struct Port {
    /// What messages call it: `%x`, or `result 0`.
    pub name: String,
    pub ty: NumberType,
    /// Whether the IR leaves it open if its integers have a sign.
    is_signless: bool,
    /// The lengths of a vector element.
    pub lanes: Vec<usize>,
    pub layout: Layout,
    pub is_written: bool,
}

/// How many elements a [`Port`] has.
#[derive(PartialEq)]
pub enum Layout {
    Scalar,
    Ranked(Vec<Extent>),
    Unranked,
}

/// The function called `name`; or else `main`, or else the only public one.
pub fn choose<'p>(program: &'p Program, name: Option<&str>) -> Result<&'p Kernel> {
    let kernels = &program.interface.kernels;
    let wanted = name.map_or("main", |name| name.strip_prefix('@').unwrap_or(name));
    let by_name = || kernels.iter().find(|kernel| kernel.name == wanted);
    if let Some(kernel) = program.interface.kernel(wanted).or_else(by_name) {
        return Ok(kernel);
    }
    let public: Vec<&Kernel> = kernels.iter().filter(|kernel| kernel.public).collect();
    let names: Vec<&str> = public.iter().map(|kernel| kernel.symbol.as_str()).collect();
    let (file, list) = (program.source.name(), names.join(", "));
    Err(usage(match (name, &public[..], nearest(wanted, names)) {
        (None, [only], _) => return Ok(only),
        (None, [], _) => format!("{file} has no public function to run"),
        (None, ..) => format!("{file} has no `main`: choose one of {list} with `-e`"),
        (_, [], _) => format!("{file} has no function `{wanted}`"),
        (.., Some(near)) => format!("{file} has no function `{wanted}`: did you mean `{near}`?"),
        _ => format!("{file} has no function `{wanted}`: it has {list}"),
    }))
}

impl Entry {
    /// Fails if a type in the kernel's signature cannot be written on a command line. The
    /// arguments at the positions `weights` are left out.
    pub fn of(program: &Program, kernel: &Kernel, weights: &[usize]) -> Result<Self> {
        let boundary = match &kernel.signature {
            Ok(boundary) => boundary,
            Err(error) => {
                MessageFormat::Human.report(&program.source, std::slice::from_ref(error))?;
                return Err(Failure::Reported.into());
            }
        };
        let signature = signature_of(kernel, weights);
        let written = kernel.ty.as_function().context("a kernel has the type of a function")?;
        let ports = |types: &[Boundary], written: &[Type], name: &dyn Fn(usize) -> String| {
            let ports = types.iter().zip(written).enumerate();
            let ports = ports.map(|(at, (ty, written))| Port::of(ty, written, name(at)));
            ports.collect::<Option<Vec<_>>>().ok_or_else(|| {
                usage(format!("a function value cannot cross the command line\n  {signature}"))
            })
        };
        let name = |at: usize| format!("%{}", kernel.param_names[at]);
        let params = ports(&boundary.params, &written.inputs, &name)?;
        Ok(Self {
            symbol: kernel.symbol.to_string(),
            params: passed(params, weights).collect(),
            results: ports(&boundary.results, &written.results, &|at| format!("result {at}"))?,
            signature,
        })
    }

    /// An error in the command line, followed by the signature.
    pub fn misuse(&self, message: impl fmt::Display) -> anyhow::Error {
        usage(format!("{message:#}\n  {}", self.signature))
    }

    /// The arguments that the `--input`s spell.
    pub fn inputs(&self, texts: &[String]) -> Result<Vec<Value>> {
        let (needed, given) = (self.params.len(), texts.len());
        if needed != given {
            let needed = output::count(needed, "input");
            let message = format!("`{}` takes {needed}, but got {given}", self.symbol);
            return Err(self.misuse(message));
        }
        let read = |((param, text), seed): ((&Port, &String), u64)| {
            let value = Value::parse(text, param.ty, seed).and_then(|value| param.admit(value));
            value.with_context(|| format!("wrong input for {}", param.name))
        };
        let values = self.params.iter().zip(texts).zip(0..).map(read);
        values.collect::<Result<_>>().map_err(|error| self.misuse(error))
    }

    /// Arguments of their static shapes, with every element set to `number`.
    pub fn filled_inputs(&self, number: &str) -> Result<Vec<Value>> {
        let fill = |param: &Port| {
            let shape = param.static_shape().with_context(|| {
                format!("{} has no static shape: give each argument with `--input`", param.name)
            })?;
            Value::splat(param.ty, shape, number)
                .with_context(|| format!("cannot fill {}", param.name))
        };
        self.params.iter().map(fill).collect::<Result<_>>().map_err(|error| self.misuse(error))
    }

    /// The types that the results are read as. An array of signless integers is unsigned if every
    /// such array of its width came in so.
    pub fn result_types(&self, arguments: &[Value]) -> Vec<NumberType> {
        let is_open = |port: &Port| port.is_signless && !port.is_number();
        let type_of = |result: &Port| {
            let given = self.params.iter().zip(arguments);
            let alike =
                given.filter(|(it, _)| is_open(it) && is_open(result) && it.ty == result.ty);
            let types = alike.map(|(_, value)| value.ty);
            types.reduce(|a, b| if a == b { a } else { result.ty }).unwrap_or(result.ty)
        };
        self.results.iter().map(type_of).collect()
    }

    /// What `--output` and `--expect` take in order: the results, then the written arguments.
    pub fn outputs(&self) -> impl Iterator<Item = &Port> {
        self.results.iter().chain(self.params.iter().filter(|param| param.is_written))
    }
}

/// The `params` that are not at the positions `weights`.
fn passed<T>(params: impl IntoIterator<Item = T>, weights: &[usize]) -> impl Iterator<Item = T> {
    params.into_iter().enumerate().filter(|(at, _)| !weights.contains(at)).map(|(_, param)| param)
}

fn signature_of(kernel: &Kernel, weights: &[usize]) -> String {
    let Some(ty) = kernel.ty.as_function() else { return kernel.ty.to_string() };
    let params = passed(kernel.param_names.iter().zip(&ty.inputs), weights);
    let params: Vec<_> = params.map(|(name, ty)| format!("%{name}: {ty}")).collect();
    let results: Vec<_> = ty.results.iter().map(ToString::to_string).collect();
    let arrow = match &results[..] {
        [] => String::new(),
        [result] if !result.starts_with('(') => format!(" -> {result}"),
        _ => format!(" -> ({})", results.join(", ")),
    };
    format!("func.func @{}({}){arrow}", kernel.symbol, params.join(", "))
}

impl Port {
    fn of(boundary: &Boundary, written: &Type, name: String) -> Option<Self> {
        let (element, layout, access) = match boundary {
            Boundary::Value(element) => (element, Layout::Scalar, Access::Read),
            Boundary::Array { element, shape, access } => {
                (element, shape.clone().map_or(Layout::Unranked, Layout::Ranked), *access)
            }
            Boundary::Function(_) => return None,
        };
        let (ty, lanes) = match element {
            Element::Scalar(scalar) => (NumberType::real(*scalar), Vec::new()),
            Element::Complex(scalar) => (NumberType { scalar: *scalar, complex: true }, Vec::new()),
            Element::Vector(scalar, lanes) => (NumberType::real(*scalar), lanes.clone()),
        };
        let is_signless = !ty.is_unsigned()
            && matches!(written.element().element(), Type::Int(it) if it.signedness == Signedness::Signless);
        Some(Self { name, ty, is_signless, lanes, layout, is_written: access == Access::Write })
    }

    /// Whether it is one real number, passed by value.
    pub fn is_number(&self) -> bool {
        self.layout == Layout::Scalar && self.lanes.is_empty() && !self.ty.complex
    }

    /// The shape of its values, if its type gives one.
    pub fn static_shape(&self) -> Option<Vec<usize>> {
        let sizes = match &self.layout {
            Layout::Scalar => &[][..],
            Layout::Ranked(sizes) => sizes,
            Layout::Unranked => return None,
        };
        let sizes = sizes.iter().map(|size| Some(size.known()? as usize));
        sizes.chain(self.lanes.iter().copied().map(Some)).collect()
    }

    fn admit(&self, value: Value) -> Result<Value> {
        let fits =
            |(extent, &size): (&Extent, &usize)| extent.known().is_none_or(|it| it == size as i64);
        let shape_fits =
            value.shape.strip_suffix(&self.lanes[..]).is_some_and(|shape| match &self.layout {
                Layout::Scalar => shape.is_empty(),
                Layout::Ranked(sizes) => {
                    sizes.len() == shape.len() && sizes.iter().zip(shape).all(fits)
                }
                Layout::Unranked => shape.len() <= irjit_abi::MAX_RANK,
            });
        ensure!(
            shape_fits && value.ty.has_the_bits_of(self.ty),
            "expected {self}, but got {}",
            value.describe()
        );
        let stays_unsigned = self.is_signless && value.ty.is_unsigned();
        Ok(if stays_unsigned { value } else { Value { ty: self.ty, ..value } })
    }
}

/// As a `VALUE` begins, with `?` and `*` for what is left open.
impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.layout {
            Layout::Scalar => {}
            Layout::Unranked => f.write_str("*x")?,
            Layout::Ranked(sizes) => sizes.iter().try_for_each(|size| match size.known() {
                Some(size) => write!(f, "{size}x"),
                None => f.write_str("?x"),
            })?,
        }
        self.lanes.iter().try_for_each(|length| write!(f, "{length}x"))?;
        write!(f, "{}", self.ty)
    }
}
