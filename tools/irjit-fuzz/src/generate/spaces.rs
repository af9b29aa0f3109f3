//! The iteration spaces of contractions: products, batches of them, convolutions and pooling.

use super::structured::loop_name;
use super::writer::{Size, Writer};

/// The largest size that a contraction picks. It leaves tiles of every usual size a remainder.
const LARGEST: usize = 70;

/// A sum of multiples of loops.
type Subscript = Vec<(usize, usize)>;

pub struct Space {
    pub loops: Vec<Size>,
    /// The subscripts of the two inputs and of the output.
    operands: [Vec<Subscript>; 3],
    /// The named op that has these maps, with its attributes.
    pub name: Option<String>,
}

impl Space {
    pub fn any(w: &mut Writer) -> Self {
        if w.one_in(3) { Self::windows(w) } else { Self::product(w) }
    }

    fn product(w: &mut Writer) -> Self {
        let (name, spelling) = w.pick(&[
            (Some("matmul"), "mk,kn,mn"),
            (Some("matmul"), "mk,kn,mn"),
            (Some("matmul"), "mk,kn,mn"),
            (None, "mk,nk,mn"),
            (None, "km,kn,mn"),
            (None, "km,nk,nm"),
            (Some("batch_matmul"), "bmk,bkn,bmn"),
            (None, "bmk,nk,bmn"),
            (None, "mbk,nbk,bmn"),
            (Some("batch_reduce_matmul"), "bmk,bkn,mn"),
            (Some("matvec"), "mk,k,m"),
            (Some("vecmat"), "k,kn,n"),
            (Some("dot"), "k,k,"),
        ]);
        // With the kernel's own sizes, its arguments can be operands.
        let has_own_sizes = spelling.contains('b') || w.one_in(2);
        let size = |w: &mut Writer, letter: char| match "mnk".find(letter) {
            Some(_) if has_own_sizes => w.size_up_to(LARGEST),
            Some(at) => w.sizes[at].clone(),
            None => w.size_up_to(3),
        };
        Self { name: name.map(str::to_owned), ..Self::spelled(w, spelling, [1, 1], size) }
    }

    fn windows(w: &mut Writer) -> Self {
        let (name, spelling) = w.pick(&[
            ("conv_1d_nwc_wcf", "bXc,vcf,bxf"),
            ("conv_2d_nhwc_hwcf", "bYXc,uvcf,byxf"),
            ("conv_2d_nhwc_fhwc", "bYXc,fuvc,byxf"),
            ("conv_2d_nchw_fchw", "bcYX,fcuv,bfyx"),
            ("depthwise_conv_2d_nhwc_hwc", "bYXc,uvc,byxc"),
            ("pooling_nhwc_sum", "bYXc,uv,byxc"),
            ("pooling_nchw_max", "bcYX,uv,bcyx"),
        ]);
        let [stride, dilation] = [0; 2].map(|_| w.pick(&[1, 1, 2]));
        let size = |w: &mut Writer, letter: char| match letter {
            'b' | 'u' | 'v' => {
                let actual = w.rng.usize(1..=if letter == 'b' { 2 } else { 3 });
                w.size(actual)
            }
            'y' => w.size_up_to(6),
            'c' => w.size_up_to(20),
            _ => w.size_up_to(LARGEST / 2),
        };
        let ty = if spelling.contains('Y') { "tensor<2xi64>" } else { "tensor<1xi64>" };
        let name = format!(
            "{name} {{strides = dense<{stride}> : {ty}, dilations = dense<{dilation}> : {ty}}}"
        );
        Self { name: Some(name), ..Self::spelled(w, spelling, [stride, dilation], size) }
    }

    /// Reads an einsum. `Y` and `X` are the places that the windows `u` and `v` reach from `y` and `x`.
    fn spelled(
        w: &mut Writer,
        spelling: &str,
        [stride, dilation]: [usize; 2],
        size: impl Fn(&mut Writer, char) -> Size,
    ) -> Self {
        let mut letters = Vec::from_iter("bmnyxfkuvc".chars().filter(|&it| spelling.contains(it)));
        if w.one_in(4) {
            w.rng.shuffle(&mut letters);
        }
        let dim = |letter| letters.iter().position(|&it| it == letter).expect("a loop");
        let subscript = |letter| match letter {
            'Y' => vec![(dim('y'), stride), (dim('u'), dilation)],
            'X' => vec![(dim('x'), stride), (dim('v'), dilation)],
            _ => vec![(dim(letter), 1)],
        };
        let mut operands = spelling.split(',').map(|it| it.chars().map(subscript).collect());
        let operands = [0; 3].map(|_| operands.next().expect("three operands"));
        Self { loops: letters.iter().map(|&it| size(w, it)).collect(), operands, name: None }
    }

    /// The sizes of an operand.
    pub fn sizes(&self, w: &mut Writer, operand: usize) -> Vec<Size> {
        let size = |subscript: &Subscript| {
            let last = |&(dim, by): &(usize, usize)| self.loops[dim].actual.saturating_sub(1) * by;
            let size = match subscript[..] {
                [(dim, _)] => self.loops[dim].clone(),
                _ => w.size(1 + subscript.iter().map(last).sum::<usize>()),
            };
            match size.actual > 0 && w.one_in(3) && w.plants_fault() {
                // A verifier would see a fault that the types state.
                true => Size { is_stated: false, ..w.size(size.actual - 1) },
                false => size,
            }
        };
        self.operands[operand].iter().map(size).collect()
    }

    /// The results of an operand's indexing map.
    pub fn indices(&self, operand: usize) -> Vec<String> {
        let term = |&(dim, by): &(usize, usize)| match by {
            1 => loop_name(dim),
            _ => format!("{} * {by}", loop_name(dim)),
        };
        let sum = |subscript: &Subscript| Vec::from_iter(subscript.iter().map(term)).join(" + ");
        self.operands[operand].iter().map(sum).collect()
    }
}
