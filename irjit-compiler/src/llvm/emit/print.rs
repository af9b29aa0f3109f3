//! Output, and the other functions that irjit provides itself.

use super::libc::Stream;
use super::prelude::*;
use irjit_ir::dialects::gpu::printf::{self, Piece};
use irjit_ir::dialects::vector::Punctuation;
use irjit_ir::interface::Builtin;

impl<'c> Emitter<'c> {
    pub(super) fn print(&self, op: &Operation) {
        let vector::Print { source, punctuation, text } = vector::Print::of(self.ir, op);
        if let Some(text) = text.as_ref().and_then(Attr::as_bytes) {
            return self.print_text(text);
        }
        if let Some(value) = source {
            let ty = self.ty(value);
            let unsigned = ty.is_unsigned() || *ty == Type::Index || ty.width() == Some(1);
            self.print_number(ty, self.one(value), !unsigned);
        }
        self.print_text(match punctuation.unwrap_or(Punctuation::NewLine) {
            Punctuation::None => return,
            Punctuation::NewLine => b"\n",
            Punctuation::Comma => b", ",
            Punctuation::Open => b"( ",
            Punctuation::Close => b" )",
        });
    }

    pub(super) fn printf(&self, op: &Operation) -> Parts<'c> {
        let mut operands = op.operands.iter().map(|&operand| self.one(operand));
        for piece in printf::pieces(op).unwrap_or_default() {
            match piece {
                Piece::Text(text) => self.print_text(&text),
                Piece::Value(conversion) => {
                    let value = operands.next().expect("each conversion has its operand");
                    self.print_formatted(&conversion.to_string(), value);
                }
            }
        }
        vec![]
    }

    /// Prints one number by a conversion of C's, whose width and precision are below a thousand.
    fn print_formatted(&self, conversion: &str, value: Val<'c>) {
        let conversion = self.text(conversion.as_bytes());
        if !self.has_runtime() {
            return self.print_outside_runtime(conversion, &[value]);
        }
        let bits = match value.is_float_value() {
            true => self.bitcast(value, self.i64()),
            false => self.resize(value, 64, false),
        };
        self.import_void(RuntimeFn::PrintFormatted.name(), &[self.frame.context, conversion, bits]);
    }

    /// `[1.000000e+00, 2.000000e+00]`
    fn print_floats(&mut self, memref: irjit_ir::ir::Value) {
        let (view, first) = (self.view(memref), [self.word(0)]);
        let (next, element, done) = (self.join_like(&first), self.label(), self.label());
        self.print_text(b"[");
        self.jump(&next, &first);
        let at = self.enter(&next)[0];
        self.branch(self.cmp(Cmp::ULT, at, view.sizes[0]), element, done);
        self.start(element);
        self.poll();
        self.print_bytes(
            self.text(b", "),
            self.select(self.is_zero(at), self.word(0), self.word(2)),
        );
        let address = self.element(view.data, 4, self.binary(Opcode::Mul, at, view.strides[0]));
        let value = self.load(self.llvm_type(&Type::F32), address, 4);
        self.print_formatted("%e", self.as_f64(&Type::F32, value));
        self.jump(&next, &[self.binary_imm(Opcode::Add, at, 1)]);
        self.start(done);
        self.print_text(b"]\n");
    }

    pub(super) fn builtin(&mut self, builtin: Builtin, name: &str, op: &Operation) -> Parts<'c> {
        let (context, args) = (self.frame.context, self.parts_of_all(&op.operands));
        let clock = || self.import_for(self.f64(), RuntimeFn::Clock.name(), &[]);
        match builtin {
            Builtin::Libm => {
                return vec![self.libm(name.trim_start_matches("_mlir_ciface_"), &args)];
            }
            Builtin::Clock => return vec![clock()],
            Builtin::NanoTime => {
                let nanoseconds = self.binary(Opcode::FMul, clock(), self.float(self.f64(), 1e9));
                return vec![self.float_to_int(&Type::F64, nanoseconds, 64, true)];
            }
            Builtin::PrintText(text) => self.print_text(text.as_bytes()),
            Builtin::PrintSigned | Builtin::PrintUnsigned | Builtin::PrintFloat => {
                self.print_number(
                    self.ty(op.operands[0]),
                    args[0],
                    builtin == Builtin::PrintSigned,
                );
            }
            Builtin::Register => {}
            Builtin::PrintFloats => self.print_floats(op.operands[0]),
            Builtin::PrintFlops => {
                self.import_void(RuntimeFn::PrintFlops.name(), &[context, args[0]]);
            }
            Builtin::PrintMemRef(element, style) => {
                let [element, style] =
                    [element as i64, style as i64].map(|it| self.int(self.i32(), it));
                let args = [context, self.unranked_view(op.operands[0]), element, style];
                self.import_void(RuntimeFn::PrintMemRef.name(), &args);
            }
            Builtin::PrintString => {
                self.print_bytes(args[0], self.import_for(self.int_type(64), "strlen", &args));
            }
            Builtin::VerifyMemRef { element, same_layout } => {
                let [actual, expected] = [0, 1].map(|at| self.unranked_view(op.operands[at]));
                let [element, same_layout] =
                    [element as i64, same_layout.into()].map(|it| self.int(self.i32(), it));
                let args = [context, actual, expected, element, same_layout];
                return vec![self.import_for(
                    self.int_type(64),
                    RuntimeFn::VerifyMemRef.name(),
                    &args,
                )];
            }
        }
        vec![]
    }

    /// The address of an `UnrankedView` of `memref`.
    fn unranked_view(&self, memref: irjit_ir::ir::Value) -> Val<'c> {
        let unranked = self.ty(memref).edited(|it| it.shape = None);
        self.argument_slot(&unranked, &self.view_parts(&unranked, &self.view(memref)))
    }

    /// As C's `printf`, where there is no runtime.
    fn print_outside_runtime(&self, format: Val<'c>, values: &[Val<'c>]) {
        #[cfg(feature = "cuda")]
        if self.on_device() {
            return self.device_printf(format, values);
        }
        self.print_with_libc(Stream::Output, format, values);
    }

    fn print_text(&self, text: &[u8]) {
        self.print_bytes(self.text(text), self.word(text.len() as i64));
    }

    fn print_bytes(&self, start: Val<'c>, len: Val<'c>) {
        if self.has_runtime() {
            self.import_void(RuntimeFn::PrintText.name(), &[self.frame.context, start, len]);
        } else if self.on_device() {
            // A device prints only whole constants, and knows no `*`.
            self.print_outside_runtime(self.text(b"%s"), &[start]);
        } else {
            self.print_outside_runtime(self.text(b"%.*s"), &[self.resize(len, 32, false), start]);
        }
    }

    fn print_number(&self, ty: &Type, value: Val<'c>, signed: bool) {
        let (function, format, value) = match ty.width() {
            _ if ty.is_float() => (RuntimeFn::PrintFloat, "%g", self.as_f64(ty, value)),
            Some(65..) => return self.print_wide(value, signed),
            _ if signed => (RuntimeFn::PrintSigned, "%lld", self.resize(value, 64, true)),
            _ => (RuntimeFn::PrintUnsigned, "%llu", self.resize(value, 64, false)),
        };
        if self.has_runtime() {
            self.import_void(function.name(), &[self.frame.context, value]);
        } else {
            self.print_outside_runtime(self.text(format.as_bytes()), &[value]);
        }
    }

    /// Writes the digits from the last to the first, into a buffer with room for a sign.
    fn print_wide(&self, value: Val<'c>, signed: bool) {
        let (ty, byte) = (value.get_type(), self.int_type(8));
        let room = i64::from(width(ty)) / 3 + 2;
        let buffer = self.stack(room as u64, 1);
        let negative = if signed { self.cmp_imm(Cmp::SLT, value, 0) } else { self.bool(false) };
        let first =
            [self.select(negative, self.sub(ty.const_zero(), value), value), self.word(room)];
        let (next_digit, done) = (self.join_like(&first), self.label());
        self.jump(&next_digit, &first);
        let state = self.enter(&next_digit);
        let rest = self.divide(Opcode::UDiv, state[0], self.int(ty, 10));
        let digit =
            self.resize(self.sub(state[0], self.binary_imm(Opcode::Mul, rest, 10)), 8, false);
        let at = self.binary_imm(Opcode::Sub, state[1], 1);
        self.store(
            self.binary_imm(Opcode::Add, digit, b'0'.into()),
            self.element(buffer, 1, at),
            1,
        );
        self.branch(self.is_zero(rest), done, self.edge(&next_digit, &[rest, at]));
        self.start(done);
        let sign_at = self.binary_imm(Opcode::Sub, at, 1);
        self.store(self.int(byte, b'-'.into()), self.element(buffer, 1, sign_at), 1);
        let from = self.select(negative, sign_at, at);
        self.print_bytes(self.element(buffer, 1, from), self.sub(self.word(room), from));
    }
}
