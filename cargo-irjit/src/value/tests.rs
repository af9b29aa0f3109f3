use super::*;
use irjit_ir::interface::Scalar;

const F32: NumberType = NumberType { scalar: Scalar::F32, complex: false };

fn value(text: &str) -> Value {
    Value::parse(text, F32, 0).unwrap()
}

fn floats(value: &Value) -> Vec<f64> {
    value.numbers().map(Number::to_f64).collect()
}

fn npy_file(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let len = (header.len() as u32 + 1).to_le_bytes();
    let len = &len[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], len, header.as_bytes(), b"\n", data].concat()
}

#[test]
fn literals_have_the_numbers_written() {
    for (text, head, numbers) in [
        ("-2.5", "f32", &[-2.5][..]),
        ("2x2xf64=[1 2][3, 4e0]", "2x2xf64", &[1.0, 2.0, 3.0, 4.0]),
        ("3xi8=255", "3xi8", &[-1.0; 3]),
        ("2xu8=0xff,3.0", "2xui8", &[255.0, 3.0]),
        ("si16=-32768", "i16", &[-32768.0]),
        ("2xindex=7", "2xindex", &[7.0; 2]),
        ("2xi1=true,0", "2xi1", &[1.0, 0.0]),
        ("bf16=1.001", "bf16", &[1.0]),
        ("2xcomplex<f32>=(1,2)", "2xcomplex<f32>", &[1.0, 2.0, 1.0, 2.0]),
        ("complex<f64>=3", "complex<f64>", &[3.0, 0.0]),
        ("0x4xf32=", "0x4xf32", &[]),
    ] {
        let value = value(text);
        assert_eq!((value.describe().to_string().as_str(), &floats(&value)[..]), (head, numbers));
    }
}

#[test]
fn wrong_literals_say_why() {
    for (text, reason) in [
        ("3xf32=1,2", "3xf32 holds 3 numbers, not 2"),
        ("i8=256", "256 is out of range for i8"),
        ("i8=-129", "-129 is out of range for i8"),
        ("ui8=-1", "-1 is out of range for ui8"),
        ("f16=1e9", "1e9 is out of range for f16"),
        ("i32=1.5", "`1.5` is not a number of type i32"),
        ("?xf32=1", "`?xf32` is not a shape and type"),
        ("4xf32", "`4xf32` needs contents"),
        ("3,4", "an array needs its shape and type, as in `2xf32=3,4`"),
        ("x.npz:a", "`x.npz:a` is not a number: to read a file, write `@x.npz:a`"),
        ("4294967296x4294967296xf32=0", "there is not enough memory"),
    ] {
        let message = Value::parse(text, F32, 0).unwrap_err().to_string();
        assert!(message.starts_with(reason), "{text}: {message}");
    }
}

#[test]
fn random_values_depend_only_on_the_seed() {
    let random = |seed| floats(&Value::parse("999xbf16=random", F32, seed).unwrap());
    assert_eq!(random(1), random(1));
    assert_ne!(random(1), random(2));
    assert!(random(1).iter().all(|it| (-1.0..1.0).contains(it)));
}

#[test]
fn numbers_print_as_in_c() {
    let shown = [420.0, -0.0, 1.5e-7, 1e100, f64::NEG_INFINITY, f64::NAN]
        .map(|it| Scientific(it).to_string());
    assert_eq!(
        shown,
        ["4.200000e+02", "-0.000000e+00", "1.500000e-07", "1.000000e+100", "-inf", "nan"]
    );
}

#[test]
fn comparison_names_the_first_difference() {
    let compare = |actual, expected| {
        value(actual).compare(value(expected), Tolerance(1e-3)).err().map(|it| it.to_string())
    };
    assert_eq!(compare("3xf32=1000.5,nan,inf", "3xf32=1000,nan,inf"), None);
    assert_eq!(compare("i8=-1", "ui8=255"), None);
    assert_eq!(compare("1e30", "inf").unwrap(), "it is 1e30, but inf was expected");
    assert_eq!(compare("nan", "0").unwrap(), "it is NaN, but 0.0 was expected");
    assert_eq!(
        compare("i32=100000", "i32=100001").unwrap(),
        "it is 100000, but 100001 was expected"
    );
    assert_eq!(compare("2xf32=0", "1x2xf32=0").unwrap(), "it is 2xf32, but 1x2xf32 was expected");
    assert_eq!(
        compare("2x3xf32=0,0,0,0.1,0,2", "2x3xf32=0").unwrap(),
        "element [1, 0] is 0.1, but 0.0 was expected (2 of 6 numbers differ)"
    );
}

#[test]
fn the_tolerance_shrinks_with_an_array_of_small_numbers() {
    for (actual, expected, is_close) in [
        ("2e-7", "-5e-6", false),
        ("-5.00001e-6", "-5e-6", true),
        ("3xf32=1e-3,1e-7,inf", "3xf32=1e-3,0,inf", false),
        ("2xf32=1e-3,1e-9", "2xf32=1e-3,0", true),
        ("2xf32=1000,2e-5", "2xf32=1000,0", false),
        ("2xf32=1000,9e-6", "2xf32=1000,0", true),
        ("2xf32=9e-6", "2xf32=0", true),
    ] {
        let verdict = value(actual).compare(value(expected), Tolerance(1e-5));
        assert_eq!(verdict.is_ok(), is_close, "{actual} for {expected}");
    }
}

#[test]
fn npy_takes_every_version_and_both_orders() {
    let header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
    for version in 1..=3 {
        let file = npy_file(version, header, &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0]);
        assert_eq!(npy::decode(&file[..]).unwrap(), value("2x3xi16=1,2,3,4,5,256"));
    }
}

/// Saves the value that `text` spells, and reads it back for a place of the type `wanted`.
fn through_file(name: &str, text: &str, wanted: NumberType) -> Result<Value> {
    let folder = tempfile::tempdir().unwrap();
    let (place, value) = (folder.path().join(name).display().to_string(), value(text));
    let mut destinations = file::Destinations::default();
    destinations.add(&place, value.ty)?;
    destinations.save([&value])?;
    file::read(&place, wanted)
}

#[test]
fn files_read_back() {
    for head in ["f64", "3xi1", "0x2xf32", "2x3xf16", "5xbf16", "2xcomplex<f32>", "1x1x4xui32"] {
        let text = format!("{head}=random");
        for name in ["value.npy", "value.npz", "VALUE.NPZ:x"] {
            assert_eq!(through_file(name, &text, value(&text).ty).unwrap(), value(&text));
        }
    }
}

#[test]
fn numpys_default_types_are_converted_as_literals_are() {
    for (saved, expected) in [
        ("4xf64=0.1,-inf,1e-60,3e38", "4xf32=0.1,-inf,0,3e38"),
        ("2xf64=0.1,65504", "2xf16=0.1,65504"),
        ("3xf64=-3,-0,200", "3xi8=-3,0,200"),
        ("f64=2.5", "complex<f32>=2.5,0"),
        ("2xcomplex<f64>=1,2,3,4", "2xcomplex<f32>=1,2,3,4"),
        ("3xi64=-128,0,255", "3xi8=-128,0,255"),
        ("2xi64=0,1", "2xi1=false,true"),
        ("i64=-5", "i128=-5"),
        ("2xi64=-7,9007199791611905", "2xf32=-7,9007199791611905"),
    ] {
        let expected = value(expected);
        assert_eq!(through_file("x.npy", saved, expected.ty).unwrap(), expected, "{saved}");
    }
    for (saved, wanted, reason) in [
        ("2x2xi64=0,0,256,0", "i8", "element [1, 0]: 256 is out of range for i8"),
        ("i64=-2147483649", "i32", "-2147483649 is out of range for i32"),
        ("i64=-1", "ui16", "-1 is out of range for ui16"),
        ("i64=2", "i1", "2 is out of range for i1"),
        ("f64=1e39", "f32", "1e39 is out of range for f32"),
        ("f64=1e39", "ui128", "1e39 is out of range for ui128"),
        ("f64=1.5", "i32", "`1.5` is not a number of type i32"),
        ("f64=nan", "index", "`NaN` is not a number of type index"),
    ] {
        let error = through_file("x.npy", saved, NumberType::named(wanted).unwrap()).unwrap_err();
        assert!(format!("{error:#}").ends_with(reason), "{error:#}");
    }
    for chosen in ["i32=1", "f16=1", "complex<f64>=1,2"] {
        assert_eq!(through_file("x.npy", chosen, F32).unwrap(), value(chosen));
    }
}

#[test]
fn wrong_npy_files_say_why() {
    for (descr, shape, reason) in [
        ("'<f4'", "(3,)", "it ends after 4 of its 12 bytes"),
        ("'<f4'", "(99999999999, 99999999999)", "too large"),
        ("'<U1'", "(1,)", "is not one of MLIR's"),
        ("[('a', '<f4')]", "(1,)", "not a plain array"),
    ] {
        let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}");
        let message = npy::decode(&npy_file(1, &header, &[0; 4])[..]).unwrap_err().to_string();
        assert!(message.contains(reason), "{header}: {message}");
    }
}

/// Changes, drops or repeats a few bytes, `IRJIT_FUZZ_ROUNDS` times.
fn mutations(seeds: &[&[u8]]) -> impl Iterator<Item = Vec<u8>> {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let rounds = number("IRJIT_FUZZ_ROUNDS", 2000);
    let mut random = fastrand::Rng::with_seed(number("IRJIT_FUZZ_SEED", 7));
    (0..rounds).map(move |_: u64| {
        let mut bytes = random.choice(seeds).unwrap().to_vec();
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..bytes.len()), bytes[random.usize(..bytes.len())]);
            match random.u8(..4) {
                0 => bytes[at] = random.u8(..),
                1 => bytes[at] = other,
                2 => bytes.insert(at, other),
                _ => drop(bytes.remove(at)),
            }
        }
        bytes
    })
}

/// Whatever is accepted must hold as many bytes as its shape says.
fn count_whole(values: impl Iterator<Item = Value>) -> usize {
    values.inspect(|it| assert_eq!(Some(it.bytes.len()), byte_len(it.ty, &it.shape))).count()
}

#[test]
fn mutated_literals_are_refused_or_whole() {
    let seeds: [&[u8]; 4] =
        [b"2x2xf32=1,-2.5e3,nan,4", b"3xcomplex<f64>=(1,2)", b"4x0xindex=random", b"i128=-0x7f"];
    let parsed = mutations(&seeds).map(|it| literal::parse(&String::from_utf8_lossy(&it), F32, 0));
    assert!(count_whole(parsed.flatten()) > 0);
}

#[test]
fn mutated_npy_files_are_refused_or_whole() {
    let file = npy_file(2, "{'descr': '>c8', 'fortran_order': True, 'shape': (2, 3), }", &[1; 48]);
    assert!(count_whole(mutations(&[&file]).flat_map(|it| npy::decode(&it[..]))) > 0);
}
