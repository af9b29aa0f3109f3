//! Ops that have a new name, and take the same operands.

/// The ops of the standard dialect that kept their names, by the dialect that they went to.
const MOVED: &[(&str, &str)] = &[
    (
        "arith",
        "addf addi bitcast cmpf cmpi divf fptosi fptoui index_cast maxsi maxui minsi minui mulf muli \
         negf remf select sitofp subf subi trunci uitofp",
    ),
    ("cf", "assert br cond_br switch"),
    ("math", "absf atan atan2 copysign cos exp exp2 log log10 log2 powf rsqrt sin sqrt tanh"),
    (
        "memref",
        "alloc alloca assume_alignment atomic_rmw atomic_yield dealloc generic_atomic_rmw load \
         prefetch store subview transpose view",
    ),
];

const RENAMED: &[(&str, &str)] = &[
    ("affine.terminator", "affine.yield"),
    ("affine_apply", "affine.apply"),
    ("and", "arith.andi"),
    ("arith.maxf", "arith.maximumf"),
    ("arith.minf", "arith.minimumf"),
    ("bufferization.to_memref", "bufferization.to_buffer"),
    ("builtin.func", "func.func"),
    ("ceildivi_signed", "arith.ceildivsi"),
    ("ceilf", "math.ceil"),
    ("create_complex", "complex.create"),
    ("divi_signed", "arith.divsi"),
    ("divi_unsigned", "arith.divui"),
    ("divis", "arith.divsi"),
    ("diviu", "arith.divui"),
    ("dynamic_tensor_from_elements", "tensor.generate"),
    ("extract_element", "tensor.extract"),
    ("floordivi_signed", "arith.floordivsi"),
    ("floorf", "math.floor"),
    ("fmaf", "math.fma"),
    ("fpext", "arith.extf"),
    ("fptrunc", "arith.truncf"),
    ("func", "func.func"),
    ("get_global_memref", "memref.get_global"),
    ("global_memref", "memref.global"),
    ("im", "complex.im"),
    ("linalg.batch_matmul_transpose_a", "linalg.batch_matmul"),
    ("linalg.batch_matmul_transpose_b", "linalg.batch_matmul"),
    ("linalg.collapse_shape", "memref.collapse_shape"),
    ("linalg.expand_shape", "memref.expand_shape"),
    ("linalg.matmul_transpose_a", "linalg.matmul"),
    ("linalg.matmul_transpose_b", "linalg.matmul"),
    ("linalg.pad_tensor", "tensor.pad"),
    ("linalg.tensor_collapse_shape", "tensor.collapse_shape"),
    ("linalg.tensor_expand_shape", "tensor.expand_shape"),
    ("loop.for", "scf.for"),
    ("loop.if", "scf.if"),
    ("loop.parallel", "scf.parallel"),
    ("loop.reduce.return", "scf.reduce.return"),
    ("loop.terminator", "scf.yield"),
    ("loop.yield", "scf.yield"),
    ("math.abs", "math.absf"),
    ("maxf", "arith.maximumf"),
    ("memref.buffer_cast", "bufferization.to_buffer"),
    ("memref.clone", "bufferization.clone"),
    ("memref.tensor_load", "bufferization.to_tensor"),
    ("memref_cast", "memref.cast"),
    ("memref_reinterpret_cast", "memref.reinterpret_cast"),
    ("memref_reshape", "memref.reshape"),
    ("minf", "arith.minimumf"),
    ("or", "arith.ori"),
    ("re", "complex.re"),
    ("remi_signed", "arith.remsi"),
    ("remi_unsigned", "arith.remui"),
    ("remis", "arith.remsi"),
    ("remiu", "arith.remui"),
    ("scf.foreach_thread", "scf.forall"),
    ("scf.foreach_thread.perform_concurrently", "scf.forall.in_parallel"),
    ("sexti", "arith.extsi"),
    ("shift_left", "arith.shli"),
    ("shift_right_signed", "arith.shrsi"),
    ("shift_right_unsigned", "arith.shrui"),
    ("subtensor", "tensor.extract_slice"),
    ("subtensor_insert", "tensor.insert_slice"),
    ("tensor.pack", "linalg.pack"),
    ("tensor.unpack", "linalg.unpack"),
    ("tensor_cast", "tensor.cast"),
    ("tensor_from_elements", "tensor.from_elements"),
    ("tensor_load", "bufferization.to_tensor"),
    ("tensor_to_memref", "bufferization.to_buffer"),
    ("vector.extractelement", "vector.extract"),
    ("vector.insertelement", "vector.insert"),
    ("vector.splat", "vector.broadcast"),
    ("vector.strided_slice", "vector.extract_strided_slice"),
    ("xor", "arith.xori"),
    ("zexti", "arith.extui"),
];

/// Each old name with the new one.
pub(super) fn all() -> impl Iterator<Item = (&'static str, String)> {
    let moved = MOVED.iter().flat_map(|(dialect, names)| {
        names.split_whitespace().map(move |name| (name, format!("{dialect}.{name}")))
    });
    moved.chain(RENAMED.iter().map(|&(old, new)| (old, new.to_owned())))
}
