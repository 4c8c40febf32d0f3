//! The bit-vector kernels, which the other tests hold against compilers, agree with their lanes and their laws.

use noisyn_plugin::{Column, Lane, Laws, Op, Type};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::programs::{registry, word, word_operators};

/// Not a multiple of any vector's length.
const ROWS: usize = 203;

fn apply(op: &Op, operands: &[Vec<u64>]) -> Vec<u64> {
    let (columns, mut out) = (operands.iter().cloned().map(Column::Words).collect::<Vec<_>>(), Column::new(op.result));
    op.apply(&columns.iter().map(Column::as_slice).collect::<Vec<_>>(), ROWS, &mut out).unwrap();
    out.as_slice().words().into()
}

fn assert_lanes_agree<T: Lane>(op: &Op, operands: &[Vec<u64>], expected: &[u64]) {
    let fits = op.operands.iter().chain([&op.result]).all(|ty| ty.width() <= Some(8 * size_of::<T>() as u32));
    if fits || op.laws.contains(Laws::LOW_BITS) {
        let narrow = |words: &[u64]| words.iter().map(|&word| T::truncate(word)).collect::<Vec<_>>();
        let (lanes, mut out) = (operands.iter().map(|words| narrow(words)).collect::<Vec<_>>(), narrow(&[!0; ROWS]));
        op.apply_lanes(&lanes.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut out).unwrap();
        let widen = |lanes: Vec<T>| lanes.into_iter().map(Into::into).collect::<Vec<u64>>();
        assert_eq!(widen(out), widen(narrow(expected)), "{op:?} {:?} on {} bytes", op.operands, size_of::<T>());
    }
}

#[test]
fn lanes_and_laws_hold_at_every_width() {
    let (registry, mut random) = (registry(), StdRng::seed_from_u64(2));
    for op in (1..=64).flat_map(|width| word_operators(&registry, Type::Bits { width, signed: width % 3 == 0 })) {
        let mut column = |ty: &Type| (0..ROWS).map(|_| word(&mut random, *ty).as_word().unwrap()).collect();
        let operands: Vec<Vec<u64>> = op.operands.iter().map(&mut column).collect();
        let expected = apply(&op, &operands);
        assert!(expected.iter().all(|word| word & !op.result.mask() == 0), "{op:?} sets bits above its width");
        assert_lanes_agree::<u8>(&op, &operands, &expected);
        assert_lanes_agree::<u16>(&op, &operands, &expected);
        assert_lanes_agree::<u32>(&op, &operands, &expected);
        assert_lanes_agree::<u64>(&op, &operands, &expected);
        if op.laws.contains(Laws::COMMUTATIVE) {
            assert_eq!(apply(&op, &[operands[1].clone(), operands[0].clone()]), expected, "{op:?} commutes");
        }
        if op.laws.contains(Laws::SELECT) {
            assert!((0..ROWS).all(|row| expected[row] == operands[2 - operands[0][row] as usize][row]));
        }
        for bits in (1..op.result.width().unwrap()).filter(|_| op.laws.contains(Laws::LOW_BITS)) {
            let low = |words: &Vec<u64>| words.iter().map(|word| word & ((1 << bits) - 1)).collect::<Vec<_>>();
            let from_low = apply(&op, &operands.iter().map(low).collect::<Vec<_>>());
            assert_eq!(low(&from_low), low(&expected), "the low {bits} bits of {op:?}");
        }
    }
}
