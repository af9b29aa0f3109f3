//! `linalg` ops on memrefs.

use super::writer::{Array, Size, Writer, list, op};
use super::{memory, scalars};

/// Iterations in the largest op.
const MOST_WORK: usize = 24 << 20;

/// An operand, with the loop that each of its dimensions follows.
pub type Operand = (Array, Vec<usize>);

pub fn whole(array: &Array) -> Operand {
    (array.clone(), (0..array.sizes.len()).collect())
}

/// Writes a `linalg.generic` whose last operand is its output, and gives its result if it has one.
pub fn write_generic(
    w: &mut Writer,
    operands: &[Operand],
    body: impl FnOnce(&mut Writer, &[String]) -> String,
) -> String {
    let loops = operands.iter().flat_map(|it| &it.1).max().map_or(0, |last| last + 1);
    let spelled =
        |(array, dims): &Operand| (array.clone(), dims.iter().copied().map(loop_name).collect());
    write_mapped(w, loops, &operands.iter().map(spelled).collect::<Vec<_>>(), body)
}

pub fn loop_name(dim: usize) -> String {
    format!("d{dim}")
}

pub fn indexing_maps(loops: usize, operands: &[(Array, Vec<String>)]) -> String {
    let all = list((0..loops).map(loop_name));
    list(operands.iter().map(|it| format!("affine_map<({all}) -> ({})>", list(&it.1))))
}

/// Writes a named op whose last operand is its output, and gives what it has made of that.
pub fn write_named(w: &mut Writer, head: &str, operands: &[&Array]) -> Array {
    let (&output, inputs) = operands.split_last().expect("an output");
    let text = format!(
        "linalg.{head} ins({} : {}) outs({} : {})",
        list(inputs.iter().map(|it| &it.value)),
        list(inputs.iter().map(|it| &it.ty)),
        output.value,
        output.ty
    );
    if output.is_tensor() {
        return Array { value: op!(w, "{text} -> {}", output.ty), ..output.clone() };
    }
    w.line(&text);
    output.clone()
}

/// As [`write_generic`], with an affine expression for each dimension of each operand.
pub fn write_mapped(
    w: &mut Writer,
    loops: usize,
    operands: &[(Array, Vec<String>)],
    body: impl FnOnce(&mut Writer, &[String]) -> String,
) -> String {
    let all: Vec<_> = (0..loops).map(loop_name).collect();
    let maps = indexing_maps(loops, operands);
    let (inputs, (output, kept)) = (&operands[..operands.len() - 1], &operands[operands.len() - 1]);
    let kinds = list(
        all.iter().map(|dim| if kept.contains(dim) { "\"parallel\"" } else { "\"reduction\"" }),
    );
    let ins = format!(
        "ins({} : {}) ",
        list(inputs.iter().map(|it| &it.0.value)),
        list(inputs.iter().map(|it| &it.0.ty))
    );
    let (result, is_tensor) = (w.fresh(), output.is_tensor());
    w.line(&format!(
        "{}linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {}outs({} : {}) {{",
        if is_tensor { format!("{result} = ") } else { String::new() },
        if inputs.is_empty() { "" } else { &ins },
        output.value,
        output.ty,
    ));
    let args: Vec<_> = operands.iter().map(|_| w.fresh()).collect();
    let typed = args.iter().zip(operands).map(|(arg, it)| format!("{arg}: {}", it.0.element()));
    w.line(&format!("^body({}):", list(typed)));
    let value = body(w, &args);
    w.line(&format!("linalg.yield {value} : {}", output.element()));
    w.line(&if is_tensor { format!("}} -> {}", output.ty) } else { "}".to_owned() });
    result
}

/// Makes the floats of a memref small whole numbers again.
pub fn tidy(w: &mut Writer, array: &Array) {
    if w.is_float() {
        write_generic(w, &[whole(array)], |w, args| scalars::tidy(w, &args[0]));
    }
}

/// Gives each dimension of `array` a loop of its size, new or from `loops`.
fn assign_loops(w: &mut Writer, array: &Array, loops: &mut Vec<Size>) -> Operand {
    let mut dims = Vec::new();
    for size in &array.sizes {
        let fits = |&dim: &usize| loops[dim].actual == size.actual && !dims.contains(&dim);
        let mut dim = w.rng.choice((0..loops.len()).filter(fits).collect::<Vec<_>>());
        if dim.is_none()
            && dims.is_empty()
            && !loops.is_empty()
            && !size.is_stated
            && w.plants_fault()
        {
            dim = Some(0);
        }
        dims.push(dim.unwrap_or_else(|| {
            loops.push(size.clone());
            loops.len() - 1
        }));
    }
    (array.clone(), dims)
}

fn apply(w: &mut Writer, inputs: &[Array], output: &Array) {
    let mut loops = Vec::new();
    let target = assign_loops(w, output, &mut loops);
    let mut operands = Vec::new();
    for input in inputs {
        let mut more = loops.clone();
        let operand = assign_loops(w, input, &mut more);
        let reduced: usize = more[target.1.len()..].iter().map(|size| size.actual).product();
        let work: usize = more.iter().map(|size| size.actual).product();
        // Sums of floats stay exact while they are short, and do not feed on themselves.
        let is_exact = !w.is_float()
            || reduced <= 1
            || (reduced <= 4096
                && w.is_argument(input)
                && w.is_argument(output)
                && input.value != output.value);
        if work <= MOST_WORK && is_exact {
            loops = more;
            operands.push(operand);
        }
    }
    let is_reduction = loops.len() > target.1.len();
    if is_reduction && w.is_float() {
        operands.retain(|(input, dims)| {
            dims.iter().any(|&dim| dim >= target.1.len())
                || (w.is_argument(input) && input.value != output.value)
        });
    }
    operands.push(target);
    write_generic(w, &operands, |w, args| {
        let (mut values, old) = (args[..args.len() - 1].to_vec(), &args[args.len() - 1]);
        if w.one_in(6) {
            let index = op!(w, "linalg.index {} : index", w.rng.usize(..loops.len()));
            values.push(scalars::from_index(w, &index));
        }
        let mut value = scalars::combine(w, &values);
        if !is_reduction && w.is_float() {
            value = scalars::tidy(w, &value);
        }
        if is_reduction || w.one_in(2) { scalars::reduce(w, old, &value) } else { value }
    });
    tidy(w, output);
}

/// One to three generics in a row, so that there is something to fuse.
pub fn generic(w: &mut Writer) {
    let mut previous = None;
    for _ in 0..w.pick(&[1, 1, 2, 3]) {
        let mut inputs: Vec<_> = (0..w.rng.u8(..3)).map(|_| w.any_array()).collect();
        inputs.extend(previous);
        let output = w.any_array();
        apply(w, &inputs, &output);
        previous = Some(output);
    }
}

/// Lets the contents of `array` show in an argument.
pub fn accumulate(w: &mut Writer, array: &Array) {
    let output = w.array_where(|it| it.shape() == array.shape()).filter(|it| w.is_argument(it));
    let output = output.unwrap_or_else(|| w.arrays[w.rng.usize(4..7)].clone());
    apply(w, std::slice::from_ref(array), &output);
}

/// A product, a convolution, a transpose or a fill.
pub fn named(w: &mut Writer) {
    let [a, b, c, d, x, y, _] = std::array::from_fn(|at| w.arrays[at].clone());
    let mut c = w.pick(&[c, d]);
    if w.one_in(3) {
        let zero = w.number(0);
        w.line(&format!("linalg.fill ins({zero} : {}) outs({} : {})", w.element, c.value, c.ty));
    }
    let (name, lhs, rhs) = match w.rng.u8(..8) {
        0 => {
            c = y;
            ("matvec", a, x)
        }
        1 => {
            c = memory::transposed(w, &c);
            ("matmul", memory::transposed(w, &b), memory::transposed(w, &a))
        }
        2 if c.shape().iter().chain(&b.shape()).all(|&size| size >= 3) => {
            let image = memory::copy_of(w, &c);
            let window = |w: &mut Writer, size: Size| (w.index(0), size, w.index(1));
            let inner = |w: &mut Writer, size: &Size| {
                let cut = if w.plants_fault() { 1 } else { 2 };
                let value = w.index_op("subi", &size.value, cut as i64);
                window(w, Size { value, actual: size.actual - cut, is_stated: false })
            };
            let three = Size { value: w.index(3), actual: 3, is_stated: false };
            let parts =
                (vec![window(w, three); 2], c.sizes.iter().map(|size| inner(w, size)).collect());
            c = memory::subview(w, &c, parts.1);
            ("conv_2d", image, memory::subview(w, &b, parts.0))
        }
        // With integers any order of operations is exact, so the output may be an input too.
        3 if !w.is_float() && c.shape() == a.shape() && b.shape() == a.shape() => {
            ("matmul", c.clone(), b)
        }
        _ => ("matmul", a, b),
    };
    write_named(w, name, &[&lhs, &rhs, &c]);
    tidy(w, &c);
}
