//! Weights: the generated type, `with_weights`, and what is prepared from them.

use crate::{Outcome, kind};
use irjit::half::{bf16, f16};
use irjit::{Buffer, CancelToken, ErrorKind, Module, View, Weights};

irjit::include_kernels!("tests/boundary/weights.mlir");
irjit::include_kernels!("tests/boundary/network.mlir");

const TEXT: &str = include_str!("weights.mlir");

const W: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
const X: [[f32; 2]; 1] = [[1.0, 10.0]];
/// `X` times the transpose of `W`, plus the bias.
const Y: [f32; 3] = [21.5, 43.25, 65.0];

fn weights() -> Weights {
    let mut weights = Weights::new();
    weights.insert("layer.0.weight", View::new(&W, [3, 2]).unwrap());
    weights.insert("bias", [0.5f32, 0.25, 0.0]);
    weights.insert("nobody's", [true]);
    weights
}

fn x() -> View<'static, f32, 2> {
    View::new(X.as_flattened(), [1, 2]).unwrap()
}

#[test]
fn a_model_outlives_its_weights_and_ignores_later_ones() -> Outcome {
    fn is_shareable(_: &(impl Send + Sync + Clone + std::fmt::Debug + 'static)) {}
    let mut weights = weights();
    let model = LinearLayer::new(&weights)?;
    is_shareable(&model);
    weights.insert("layer.0.weight", View::new(&[0f32; 6], [3, 2])?);
    let other = LinearLayer::new(&weights)?;
    drop(weights);
    assert_eq!(model.call(x())?.as_slice(), Y);
    assert_eq!(other.call(x())?.as_slice(), [0.5, 0.25, 0.0]);
    assert_eq!(kind(model.call(View::new(&W, [2, 3])?)), ErrorKind::ShapeMismatch);
    Ok(())
}

#[test]
fn eight_threads_that_share_a_model_get_the_bits_of_one() -> Outcome {
    let numbers = Vec::from_iter((0..8192u16).map(|n| f32::from(n).sin()));
    let mut weights = Weights::new();
    weights.insert("first", View::new(&numbers[..4096], [16, 256])?);
    weights.insert("second", View::new(&numbers[..1024], [256, 4])?);
    let model = Network::new(&weights)?;
    // Each thread has rows of its own, and enough for parallel loops.
    let bits = |thread: usize| {
        let x = View::new(&numbers[thread..][..500 * 16], [500, 16]).unwrap();
        Vec::from_iter(model.call(x).unwrap().as_slice().iter().map(|it| it.to_bits()))
    };
    let alone = rayon_core::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let expected = alone.install(|| Vec::from_iter((0..8).map(bits)));
    assert_ne!(expected[0], expected[1]);
    std::thread::scope(|scope| {
        for (thread, expected) in expected.iter().enumerate() {
            scope.spawn(move || (0..4).for_each(|_| assert!(bits(thread) == *expected)));
        }
    });
    Ok(())
}

#[test]
fn keys_types_and_shapes_are_checked() -> Outcome {
    let refusal = |weights: &Weights| format!("{:?}", LinearLayer::new(weights).unwrap_err());
    let mut weights = Weights::new();
    weights.insert("layers.0.weight", View::new(&W, [3, 2])?);
    weights.insert("bias", [0f32; 3]);
    assert_eq!(
        refusal(&weights),
        "Signature: in kernel `linear_layer`: there is no weight `layer.0.weight`; \
         the nearest key is `layers.0.weight`"
    );
    weights.insert("layer.0.weight", View::new(&W, [2, 3])?);
    assert!(refusal(&weights).starts_with("ShapeMismatch"));
    assert!(refusal(&weights).ends_with("has shape [2, 3], but must have [3, 2]"));
    weights.insert("layer.0.weight", W);
    assert!(refusal(&weights).starts_with("ShapeMismatch"));
    weights.insert("layer.0.weight", View::new(&[0f64; 6], [3, 2])?);
    assert!(refusal(&weights).starts_with("Signature"));
    assert!(refusal(&weights).ends_with("holds `f64`, but must hold `f32`"));
    Ok(())
}

#[test]
fn narrow_floats_are_widened_and_any_strides_are_copied() -> Outcome {
    let (mut weights, by_columns) =
        (Weights::new(), [1.0, 3.0, 5.0, 2.0, 4.0, 6.0].map(f16::from_f32));
    weights.insert("layer.0.weight", View::strided(&by_columns, 0, [3, 2], [1, 3])?);
    weights.insert("bias", [0.5, 0.25, 0.0].map(bf16::from_f32));
    assert_eq!(LinearLayer::new(&weights)?.call(x())?.as_slice(), Y);
    Ok(())
}

#[test]
fn a_weight_that_a_call_updates_or_returns_is_copied() -> Outcome {
    let model = Bump::new(&weights())?;
    for _ in 0..2 {
        let (mut raw, mut doubled): (Buffer<f32, 1>, Buffer<f32, 1>) = model.call(9.0)?;
        assert_eq!(
            (raw.as_slice(), doubled.as_slice()),
            (&[9.0, 0.25, 0.0][..], &[1.0, 0.5, 0.0][..])
        );
        raw.as_mut_slice().fill(7.0);
        doubled.as_mut_slice().fill(7.0);
    }
    Ok(())
}

#[test]
fn memrefs_of_any_size_are_weights_beside_variants_and_recursion() -> Outcome {
    let mut weights = Weights::new();
    weights.insert("table", [3u8, 5, 7]);
    let model = SumUpTo::new(&weights)?;
    assert_eq!([model.call(0)?, model.call(2)?, model.call(1)?, model.call(2)?], [3, 15, 8, 15]);
    assert_eq!(kind(model.call(3)), ErrorKind::OutOfBounds);
    Ok(())
}

#[test]
fn a_module_binds_marked_arguments_and_those_that_are_named() -> Outcome {
    let whole = Module::compile(TEXT)?.kernel("linear_layer")?;
    let all = &mut [
        View::new(&W, [3, 2])?.into(),
        x().into(),
        View::new(&[0.5f32, 0.25, 0.0], [3])?.into(),
    ];
    assert_eq!(whole.call(all)?.remove(0).into_buffer::<f32>()?.as_slice(), Y);

    let mut weights = weights();
    let rest = whole.with_weights(&weights)?;
    assert!(rest.param_names().eq(["x"]));
    assert_eq!(rest.param_shape(0), Some(&[Some(1), Some(2)][..]));
    assert_eq!(rest.typed::<(View<f32, 2>,), Buffer<f32, 2>>()?.call((x(),))?.as_slice(), Y);
    assert_eq!(kind(rest.with_weights(&weights)), ErrorKind::Signature);

    weights.insert("x", x());
    let token = CancelToken::new();
    let nothing_left = whole.with_weights(&weights)?.cancelled_by(&token);
    assert_eq!(nothing_left.call(&mut [])?.remove(0).into_buffer::<f32>()?.as_slice(), Y);
    token.cancel();
    assert_eq!(kind(nothing_left.call(&mut [])), ErrorKind::Cancelled);
    Ok(())
}

#[test]
fn what_is_prepared_counts_against_the_memory_limit() -> Outcome {
    let text = "func.func @f(%w: tensor<4096xf32> {irjit.weight}) -> tensor<4096xf32> {
        %y = arith.negf %w : tensor<4096xf32>
        return %y : tensor<4096xf32> }";
    let mut weights = Weights::new();
    weights.insert("w", [1f32; 4096]);
    let kernel = |limit| Module::builder().memory_limit(limit).compile(text)?.kernel("f");
    assert_eq!(kind(kernel(16_000)?.with_weights(&weights)), ErrorKind::Allocation);
    let roomy = kernel(17_000)?.with_weights(&weights)?;
    assert_eq!(kind(kernel(16_000)?.with_weights(&weights)), ErrorKind::Allocation);
    assert_eq!(roomy.call(&mut [])?.remove(0).into_buffer::<f32>()?.as_slice(), [-1.0; 4096]);
    Ok(())
}

#[test]
fn each_layer_of_a_deep_model_reads_its_own_weights() -> Outcome {
    const LAYERS: usize = 18;
    let (row, square) = ("tensor<1x2xi32>", "tensor<2x2xi32>");
    let (mut params, mut body) = (String::new(), String::new());
    let (mut weights, mut expected) = (Weights::new(), [1, 2]);
    for (layer, next) in (0..LAYERS as i32).zip(1..) {
        params +=
            &format!(", %w{layer}: {square} {{irjit.weight}}, %b{layer}: {row} {{irjit.weight}}");
        body += &format!(
            "%p{layer} = linalg.matmul ins(%x{layer}, %w{layer} : {row}, {square}) outs(%zeros : {row}) -> {row}
             %x{next} = arith.addi %p{layer}, %b{layer} : {row}\n"
        );
        let (w, bias) = ([layer % 3, 1, 1, layer % 2], [layer, -layer]);
        weights.insert(format!("w{layer}"), View::new(&w, [2, 2])?);
        weights.insert(format!("b{layer}"), View::new(&bias, [1, 2])?);
        expected = [0, 1].map(|at| expected[0] * w[at] + expected[1] * w[2 + at] + bias[at]);
    }
    let module = Module::compile(&format!(
        "func.func @f(%x0: {row}{params}) -> {row} {{
           %zeros = arith.constant dense<0> : {row}
           {body} return %x{LAYERS} : {row} }}"
    ))?;
    let model = module.kernel("f")?.with_weights(&weights)?;
    let result =
        model.typed::<(View<i32, 2>,), Buffer<i32, 2>>()?.call((View::new(&[1, 2], [1, 2])?,))?;
    assert_eq!(result.as_slice(), expected);
    Ok(())
}
