//! What each kernel in `kernels.cl` should write.

use half::f16;

type Words = [u32; 4];

/// One lane's output, from every lane's input.
type Host = fn(&[Words], usize) -> Words;

pub const KERNELS: [(&str, Host); 12] = [
    ("divergent_loops", divergent_loops),
    ("shared_prefix_sum", |all, lane| [prefix_sum(all, lane), 0, 0, 0]),
    ("atomics", atomics),
    ("private_arrays", private_arrays),
    ("spills", spills),
    ("division", division),
    ("halves_and_bytes", halves_and_bytes),
    ("doubles", doubles),
    ("lane_shuffles", lane_shuffles),
    ("initialised_globals", initialised_globals),
    ("calls", calls),
    ("wide_integers", wide_integers),
];

fn wide(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn prefix_sum(all: &[Words], lane: usize) -> u32 {
    all[..=lane].iter().fold(0, |sum, words| words[0].wrapping_add(sum))
}

fn divergent_loops(all: &[Words], lane: usize) -> Words {
    let (mut state, mut rounds, mut shifts) = (all[lane][0], 0, 0);
    while rounds < all[lane][1] % 16 {
        rounds += 1;
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        if state >> 29 == 0 {
            break;
        }
        if state & 256 == 0 {
            shifts += (24..32).map(|shift| state >> shift).take_while(|rest| rest % 4 != 0).sum::<u32>();
        }
    }
    [state, rounds, shifts, 0]
}

fn atomics(all: &[Words], lane: usize) -> Words {
    let in_bin = |bins| all.iter().filter(move |words| words[0] % bins == lane as u32);
    let total = all.iter().fold(0, |sum, words| words[2].wrapping_add(sum));
    let parity = in_bin(8).fold(0, |parity, words| parity ^ words[1]);
    [parity, if lane == 0 { total } else { 0 }, in_bin(4).map(|words| words[3]).max().unwrap_or(0), 0]
}

fn private_arrays(all: &[Words], lane: usize) -> Words {
    let [a, b, written, read] = all[lane];
    let large = if read % 80 == written % 80 { 5 } else { a.wrapping_mul(read % 80) };
    [large.wrapping_add(5), if read % 8 == all[0][0] % 8 { 6 } else { b >> (read % 8) }, 0, 0]
}

fn spills(all: &[Words], lane: usize) -> Words {
    [all.as_flattened()[lane..lane + 40].iter().rev().fold(0, |hash: u32, word| hash.wrapping_mul(31) ^ word), 0, 0, 0]
}

fn division(all: &[Words], lane: usize) -> Words {
    let [a, b, shift, square] = all[lane];
    let divisor = b >> (shift % 32) | 2;
    let quotient = f32::from_bits(a & 0xbfff_ffff) / f32::from_bits(b & 0xbfff_ffff);
    let remainder = a as i32 % (divisor & !1) as i32;
    [a / divisor, remainder as u32, quotient.to_bits(), f32::from_bits(square >> 2).sqrt().to_bits()]
}

fn halves_and_bytes(all: &[Words], lane: usize) -> Words {
    let [a, b, c, d] = all[lane].map(|word| [word as u16, (word >> 16) as u16]);
    let [a, b] = [a, b].map(|pair| pair.map(|bits| f16::from_bits(bits & 0xbfff)));
    let pack = |low: u16, high: u16| u32::from(high) << 16 | u32::from(low);
    [
        pack((a[0] * b[1] - a[0]).to_bits(), (a[1] * b[0] - a[1]).to_bits()),
        pack(c[0].wrapping_mul(d[0]) >> 3, c[1].wrapping_mul(d[1]) >> 5),
        (u32::from(c[0] >> 8) * u32::from(d[1])).wrapping_add_signed(i32::from(d[0] as i16 >> 8)),
        (a[1].to_f32() + f32::from(c[1] as u8)).to_bits(),
    ]
}

fn doubles(all: &[Words], lane: usize) -> Words {
    let [low, high, c, _] = all[lane];
    let (a, b) = (wide(low, high) as i64 as f64, f64::from(c) + 0.5);
    let mixed = (a / b).mul_add(0.1, b.sqrt()).to_bits();
    [mixed as u32, (mixed >> 32) as u32, (b / -7.0).floor() as i32 as u32, (a as f32).to_bits()]
}

fn lane_shuffles(all: &[Words], lane: usize) -> Words {
    let multiples = all.iter().filter(|words| words[3] % 3 == 0).count();
    [prefix_sum(all, lane), prefix_sum(all, 37), all[all[lane][1] as usize % 64][2], multiples as u32]
}

fn initialised_globals(all: &[Words], lane: usize) -> Words {
    let step: i32 = [-300, 2, 7, 1000, -1, 19, 88, 5][all[lane][0] as usize % 8];
    let weight = |index: u32| [11, 0xdead_beef, 13, 17][index as usize % 4];
    [step as u32, weight(all[lane][1]), weight(all[0][0]), 0]
}

fn calls(all: &[Words], lane: usize) -> Words {
    let scramble = |value: u32| (value ^ value >> 7).wrapping_mul(40503);
    let value = scramble(all[lane][0]);
    if all[lane][1] & 1 == 1 { [value.wrapping_add(scramble(value)), 2, 0, 0] } else { [value, 1, 0, 0] }
}

fn wide_integers(all: &[Words], lane: usize) -> Words {
    let (a, b) = (wide(all[lane][0], all[lane][1]), wide(all[lane][2], all[lane][3]));
    let mixed = a.wrapping_mul(b).wrapping_add(a / (b >> (a % 64) | 1)).wrapping_sub((a as i64 >> (b % 64)) as u64);
    [mixed as u32, (mixed >> 32) as u32, (a >> (b % 64) | 1).leading_zeros(), u32::from((a as i64) < b as i64)]
}
