//! Contractions that are written as `linalg.generic`.

use crate::harness::{Arg, Data, Subject};

/// A contraction such as `"m,k k,n m,n"`. Each letter is a loop, in order of the alphabet.
#[derive(Clone, Copy)]
struct Form {
    maps: &'static str,
    types: [&'static str; 3],
    /// Makes `%r` of `%a`, `%b` and `%c`.
    body: &'static str,
    fills: bool,
}

const FLOAT: &str = "%p = arith.mulf %a, %b : T\n%r = arith.addf %c, %p : T";
const MATMUL: Form = Form { maps: "i,k k,j i,j", types: ["f32"; 3], body: FLOAT, fills: false };
const BYTES: Form = Form {
    types: ["i8", "i8", "i32"],
    body: "%x = arith.extsi %a : i8 to T\n%y = arith.extsi %b : i8 to T
           %p = arith.muli %x, %y : T\n%r = arith.addi %c, %p : T",
    ..MATMUL
};

/// Sizes of `i`, `j` and `k` that reach every edge, several blocks, and several threads.
const SIZES: &[&[usize]] = &[
    &[0, 5, 3],
    &[5, 0, 3],
    &[5, 3, 0],
    &[1, 1, 1],
    &[2, 17, 3],
    &[7, 16, 9],
    &[8, 33, 4],
    &[11, 7, 35],
    &[13, 47, 70],
    &[1, 300, 70],
    &[23, 1, 131],
    &[14, 35, 1601],
    &[3, 1100, 1001],
    &[131, 370, 401],
];

impl Form {
    fn loops(&self) -> Vec<char> {
        ('a'..='z').filter(|&it| self.maps.contains(it)).collect()
    }

    fn subscripts(&self, operand: usize) -> impl Iterator<Item = &'static str> {
        self.maps.split(' ').nth(operand).unwrap().split(',').filter(|it| !it.is_empty())
    }

    fn shape(&self, operand: usize, sizes: &[usize]) -> Vec<usize> {
        let size = |letter: &str| {
            sizes[self.loops().iter().position(|&it| letter.starts_with(it)).unwrap()]
        };
        let reach = |term: &str| {
            size(term).saturating_sub(1) * term.get(2..).map_or(1, |it| it.parse().unwrap())
        };
        let extent = |it: &str| {
            if it.len() == 1 { size(it) } else { it.split('+').map(reach).sum::<usize>() + 1 }
        };
        self.subscripts(operand).map(extent).collect()
    }

    /// The op on `%A`, `%B` and `%C`, which have these types.
    fn op(&self, [a, b, c]: &[String; 3]) -> String {
        let loops: Vec<_> = self.loops().iter().map(char::to_string).collect();
        let map = |it| {
            format!(
                "affine_map<({}) -> ({})>",
                loops.join(","),
                Vec::from_iter(self.subscripts(it)).join(",")
            )
        };
        let kind = |it: &String| {
            if self.subscripts(2).any(|kept| kept == it) { "\"parallel\"" } else { "\"reduction\"" }
        };
        let [x, y, sum] = self.types;
        let three = if sum.starts_with('f') { "3.0" } else { "3" };
        let fill = if self.fills {
            format!("linalg.fill ins(%three : {sum}) outs(%C : {c})")
        } else {
            String::new()
        };
        format!(
            "%three = arith.constant {three} : {sum}
             {fill}
             linalg.generic {{indexing_maps = [{}], iterator_types = [{}]}}
                 ins(%A, %B : {a}, {b}) outs(%C : {c}) {{
             ^bb0(%a: {x}, %b: {y}, %c: {sum}):
               {}
               linalg.yield %r : {sum}
             }}",
            [0, 1, 2].map(map).join(","),
            Vec::from_iter(loops.iter().map(kind)).join(","),
            self.body.replace('T', sum),
        )
    }

    /// The kernel on dense arguments, whose types state `sizes` if they are given.
    fn subject(&self, sizes: Option<&[usize]>) -> Subject {
        let types = [0, 1, 2].map(|operand| {
            let dims: String = match sizes {
                Some(sizes) => {
                    self.shape(operand, sizes).iter().map(|it| format!("{it}x")).collect()
                }
                None => self.subscripts(operand).map(|_| "?x").collect(),
            };
            format!("memref<{dims}{}>", self.types[operand])
        });
        self.on_arguments(&types)
    }

    fn on_arguments(&self, types: &[String; 3]) -> Subject {
        let [a, b, c] = types;
        Subject::new(&format!(
            "func.func @f(%A: {a}, %B: {b}, %C: {c}) {{\n{}\nreturn }}",
            self.op(types)
        ))
    }

    fn args(&self, sizes: &[usize]) -> [Arg; 3] {
        [0, 1, 2].map(|operand| Arg::Array(self.types[operand], self.shape(operand, sizes)))
    }

    #[track_caller]
    fn dynamic(&self, method: &str, all: &[&[usize]]) -> Subject {
        let subject = self.subject(None).remarks(1, method);
        all.iter().for_each(|sizes| subject.agrees(Data::Exact, &self.args(sizes)));
        subject
    }

    #[track_caller]
    fn fixed(&self, method: &str, sizes: &[usize]) {
        self.subject(Some(sizes)).remarks(1, method).agrees(Data::Exact, &self.args(sizes));
    }
}

const PACKED: &str = "contraction: packed";
const DIRECT: &str = "in place, vectorised along the columns";
const DOT: &str = "in place, vectorised along the reduction";

#[test]
fn matrices_in_any_order() {
    MATMUL.dynamic(PACKED, SIZES).compiles_for_other_cpus();
    Form { maps: "k,i j,k i,j", fills: true, ..MATMUL }
        .dynamic(PACKED, SIZES)
        .remarks(1, "fill")
        .compiles_for_other_cpus();
    Form { maps: "i,k k,j j,i", types: ["f64"; 3], ..MATMUL }.dynamic(PACKED, SIZES);
}

#[test]
fn narrow_integers() {
    BYTES.dynamic(PACKED, SIZES).compiles_for_other_cpus();
    let body = "%x = arith.extui %a : i8 to T\n%y = arith.extsi %b : i16 to T
                %p = arith.muli %x, %y : T\n%r = arith.addi %p, %c : T";
    Form { maps: "i,k j,k i,j", types: ["i8", "i16", "i32"], body, fills: true }
        .dynamic(PACKED, SIZES);
    Form { maps: "i,k k i", ..BYTES }
        .dynamic(DOT, &[&[1, 3], &[7, 16], &[9, 117]])
        .compiles_for_other_cpus();
}

#[test]
fn factors_with_arithmetic() {
    let body = "%x = arith.extui %a : i8 to T\n%y = arith.extsi %b : i8 to T
                %u = arith.subi %x, %three : T\n%v = arith.subi %three, %y : T
                %p = arith.muli %u, %v : T\n%r = arith.subi %c, %p : T";
    Form { types: ["i8", "i8", "i64"], body, ..MATMUL }.dynamic(PACKED, &SIZES[..12]);
    let body = "%x = arith.extf %a : f16 to T\n%p = arith.mulf %b, %x : T
                %s = arith.mulf %three, %p : T\n%r = arith.addf %s, %c : T";
    Form { types: ["f16", "f32", "f32"], body, ..MATMUL }.dynamic(PACKED, &SIZES[..12]);
}

#[test]
fn other_bodies() {
    let min_plus = "%p = arith.addf %a, %b : T\n%r = arith.minimumf %c, %p : T";
    Form { body: min_plus, fills: true, ..MATMUL }.dynamic(PACKED, SIZES);
    let distance =
        "%d = arith.subf %a, %b : T\n%p = arith.mulf %d, %d : T\n%r = arith.addf %c, %p : T";
    Form { maps: "i,k j,k i,j", body: distance, ..MATMUL }
        .dynamic(PACKED, SIZES)
        .remarks(1, "with few rows");
    let recurrence = "%p = arith.muli %c, %a : T\n%r = arith.xori %p, %b : T";
    Form { types: ["i16"; 3], body: recurrence, ..MATMUL }.dynamic(PACKED, &SIZES[..12]);
    let hamming = "%d = arith.xori %a, %b : i8\n%n = math.ctpop %d : i8
                   %w = arith.extui %n : i8 to T\n%r = arith.addi %c, %w : T";
    Form { maps: "i,k k i", body: hamming, ..BYTES }.dynamic(DOT, &[&[1, 3], &[7, 64], &[19, 217]]);
}

/// Each factor is a byte less an operand of rank zero, or less one for each column.
#[test]
fn zero_points() {
    for (shape, map) in [("", ""), ("?x", "j")] {
        let subject = Subject::new(&format!(
            "func.func @f(%A: memref<?x?xi8>, %B: memref<?x?xi8>, %C: memref<?x?xi32>,
                          %P: memref<i32>, %Q: memref<{shape}i8>) {{
               linalg.generic {{iterator_types = [\"parallel\", \"parallel\", \"reduction\"], indexing_maps = [{}]}}
                   ins(%A, %B, %P, %Q : memref<?x?xi8>, memref<?x?xi8>, memref<i32>, memref<{shape}i8>)
                   outs(%C : memref<?x?xi32>) {{
               ^bb0(%a: i8, %b: i8, %p: i32, %q: i8, %c: i32):
                 %wide_a = arith.extui %a : i8 to i32
                 %wide_b = arith.extui %b : i8 to i32
                 %wide_q = arith.extui %q : i8 to i32
                 %x = arith.subi %wide_a, %p : i32
                 %y = arith.subi %wide_b, %wide_q : i32
                 %product = arith.muli %x, %y : i32
                 %r = arith.addi %c, %product : i32
                 linalg.yield %r : i32
               }}
               return
             }}",
            ["i, k", "k, j", "", map, "i, j"].map(|it| format!("affine_map<(i, j, k) -> ({it})>")).join(","),
        ))
        .remarks(1, PACKED)
        .compiles_for_other_cpus();
        for sizes in SIZES {
            let points =
                [Arg::Array("i32", vec![]), Arg::Array("i8", sizes[1..1 + map.len()].into())];
            subject.agrees(Data::Exact, &[&BYTES.args(sizes)[..], &points].concat());
        }
    }
}

#[test]
fn bf16_keeps_subnormal_sums() {
    let body = "%x = arith.extf %a : bf16 to T\n%y = arith.extf %b : bf16 to T
                %p = arith.mulf %x, %y : T\n%r = arith.addf %c, %p : T";
    let form = Form { types: ["bf16", "bf16", "f32"], body, ..MATMUL };
    form.dynamic(PACKED, SIZES).compiles_for_other_cpus();
    let zeroed = form.op(&["bf16", "bf16", "f32"].map(|it| format!("memref<?x?x{it}>")));
    Subject::new(&format!(
        "func.func @f(%A: memref<?x?xbf16>, %B: memref<?x?xbf16>, %C: memref<?x?xf32>) {{
           %zero = arith.constant 0.0 : f32
           linalg.fill ins(%zero : f32) outs(%C : memref<?x?xf32>)
           {zeroed}
           return
         }}"
    ))
    .agrees(Data::Tiny, &form.args(&[13, 47, 70]));
}

#[test]
fn vectors() {
    let sizes: &[&[usize]] =
        &[&[0, 4], &[5, 0], &[1, 1], &[3, 9], &[9, 91], &[75, 19], &[2100, 1001]];
    Form { maps: "i,k k i", fills: true, ..MATMUL }.dynamic(DOT, sizes).compiles_for_other_cpus();
    Form { maps: "k k,j j", fills: true, ..MATMUL }
        .dynamic(DIRECT, sizes)
        .compiles_for_other_cpus();
    Form { maps: "k k ", types: ["f64"; 3], ..MATMUL }
        .dynamic("split by its size", &[&[0], &[3], &[32], &[109], &[1_000_003]]);
}

#[test]
fn batches() {
    let sizes: &[&[usize]] = &[&[0, 2, 2, 2], &[3, 7, 18, 5], &[5, 130, 131, 129]];
    Form { maps: "b,i,k b,k,j b,i,j", ..MATMUL }.dynamic(PACKED, sizes);
    Form { maps: "b,i,k b,j,k i,j", ..MATMUL }.dynamic(PACKED, sizes);
}

#[test]
fn convolutions() {
    // Batch, channels, filters, height, width, and the window.
    let sizes: &[&[usize]] =
        &[&[1, 1, 1, 1, 1, 1, 1], &[2, 3, 19, 5, 7, 3, 2], &[1, 70, 17, 3, 37, 2, 3]];
    let channels_last = Form { maps: "b,h+p,w+q,c p,q,c,f b,h,w,f", fills: true, ..MATMUL };
    channels_last.dynamic(PACKED, sizes);
    Form { maps: "b,c,h+p,w+q f,c,p,q b,f,h,w", ..MATMUL }
        .dynamic(PACKED, sizes)
        .compiles_for_other_cpus();
    Form { maps: "b,c,h*2+p,w*2+q*3 f,c,p,q b,f,h,w", ..MATMUL }.fixed(PACKED, sizes[1]);
    Form { maps: "b,h*2+p,w+q,c f,p,q,c b,h,w,f", ..BYTES }.dynamic(PACKED, sizes);
    let depthwise = Form { maps: "h+p,w*2+q,c p,q,c h,w,c", ..MATMUL };
    depthwise.dynamic(DIRECT, &[&[3, 2, 1, 3, 3], &[27, 5, 3, 2, 9]]);
    // A smaller window would be unrolled as a stencil.
    Form { maps: "h+p,w+q p,q h,w", ..MATMUL }.fixed(DIRECT, &[9, 8, 7, 29]);
}

#[test]
fn known_sizes() {
    MATMUL.fixed(DIRECT, &[8, 8, 8]);
    Form { fills: true, ..MATMUL }.fixed(DIRECT, &[17, 21, 5]);
    Form { maps: "i,k j,k i,j", ..BYTES }.fixed(DIRECT, &[5, 11, 6]);
    MATMUL.fixed(DIRECT, &[3, 1100, 401]);
    MATMUL.fixed(PACKED, &[21, 5, 9000]);
    Form { maps: "i,k j,k i,j", ..MATMUL }.fixed(DOT, &[2, 9, 75]);
}

#[test]
fn one_unknown_size_that_may_be_one() {
    let cases = [
        ("i,k k,j i,j", ["?x300", "300x70", "?x70"], 0),
        ("i,k j,k i,j", ["?x300", "70x300", "?x70"], 0),
        ("i,k k,j i,j", ["70x300", "300x?", "70x?"], 1),
    ];
    for (maps, shapes, unknown) in cases {
        let form = Form { maps, fills: true, ..MATMUL };
        let subject = form.on_arguments(&shapes.map(|it| format!("memref<{it}xf32>")));
        for size in [0, 1, 2] {
            let mut sizes = [70, 70, 300];
            sizes[unknown] = size;
            subject.agrees(Data::Exact, &form.args(&sizes));
        }
    }
}

/// Three views of one buffer, with any strides.
#[test]
fn strided_and_overlapping() {
    const VIEW: &str = "memref<?x?xi32, strided<[?, ?], offset: ?>>";
    let view = |(name, sizes)| {
        format!(
            "%{name}r = arith.subi %{name}1, %bias : index
             %{name}c = arith.subi %{name}2, %bias : index
             %{name} = memref.reinterpret_cast %all to offset: [%{name}0], sizes: [{sizes}],
                 strides: [%{name}r, %{name}c] : memref<?xi32> to {VIEW}\n"
        )
    };
    let body = "%p = arith.muli %a, %b : T\n%r = arith.addi %c, %p : T";
    let subject = Subject::new(&format!(
        "func.func @f(%all: memref<?xi32>, %bias: index, %i: index, %j: index, %k: index, {}) {{\n{}{}\nreturn }}",
        ["A0", "A1", "A2", "B0", "B1", "B2", "C0", "C1", "C2"].map(|it| format!("%{it}: index")).join(","),
        [("A", "%i, %k"), ("B", "%k, %j"), ("C", "%i, %j")].map(view).concat(),
        Form { types: ["i32"; 3], body, ..MATMUL }.op(&[VIEW; 3].map(String::from)),
    ))
    .remarks(1, "may overlap");
    const BIAS: isize = 100;
    let strides = [[40, 1], [1, 40], [-40, 1], [80, -2], [0, 1], [3, 1], [1, 0]];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut numbers =
            vec![BIAS as usize, random.usize(1..20), random.usize(1..40), random.usize(1..40)];
        for operand in 0..3 {
            let place = if random.u8(..5) == 0 { 1 } else { operand };
            numbers.push(2000 + 8000 * place + random.usize(..500));
            numbers.extend(strides[random.usize(..strides.len())].map(|it| (it + BIAS) as usize));
        }
        let args =
            [Arg::Array("i32", vec![24000])].into_iter().chain(numbers.into_iter().map(Arg::Index));
        subject.agrees(Data::Exact, &args.collect::<Vec<_>>());
    }
}

/// A product, and then an op with these maps for the sums, for a vector and for `target`.
fn with_follower(maps: [&str; 3], target: &str) -> Subject {
    let matrix = "memref<?x?xf32>";
    let maps = maps.map(|it| format!("affine_map<(i, j) -> ({it})>")).join(",");
    Subject::new(&format!(
        "func.func @f(%A: {matrix}, %B: {matrix}, %C: {matrix}, %bias: memref<?xf32>, %D: {matrix}) {{
           {}
           linalg.generic {{indexing_maps = [{maps}], iterator_types = [\"parallel\", \"parallel\"]}}
               ins(%C, %bias : {matrix}, memref<?xf32>) outs({target} : {matrix}) {{
           ^bb0(%sum: f32, %shift: f32, %old: f32):
             %x = arith.addf %sum, %shift : f32
             %is_low = arith.cmpf olt, %x, %three : f32
             %r = arith.select %is_low, %old, %x : f32
             linalg.yield %r : f32
           }}
           return
         }}",
        Form { fills: true, ..MATMUL }.op(&[matrix; 3].map(String::from)),
    ))
}

#[test]
fn epilogues() {
    const FUSED: &str = "fused into the contraction before it";
    let in_place = with_follower(["i, j", "j", "i, j"], "%C").remarks(1, FUSED);
    // Its lanes would scatter, so it is left to be tiled as a transposition.
    let transposing = with_follower(["j, i", "j", "i, j"], "%D").remarks(0, FUSED);
    let args = |sizes: &[usize], bias: usize| {
        let others = [vec![bias], vec![sizes[1], sizes[0]]].map(|shape| Arg::Array("f32", shape));
        [&MATMUL.args(sizes)[..], &others].concat()
    };
    for sizes in &SIZES[..13] {
        in_place.agrees(Data::Exact, &args(sizes, sizes[1]));
        transposing.agrees(Data::Exact, &args(sizes, sizes[0]));
    }
    let onto_a_factor = with_follower(["i, j", "j", "i, j"], "%B").remarks(0, FUSED);
    onto_a_factor.agrees(Data::Exact, &args(&[20, 20, 20], 20));
}
