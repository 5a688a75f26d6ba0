//! The float literals of LLVM after 22, in the spelling that every version reads.

use super::tokens::Token::{Symbol, Word};
use super::tokens::tokenize;
use crate::literal::{FloatFormat, single_as_double};

/// Each line keeps its number.
pub fn with_older_floats(module: &str) -> String {
    let may_have_one = |line: &str| ["f0x", "inf", "nan"].iter().any(|mark| line.contains(mark));
    module
        .split_inclusive('\n')
        .map(|line| if may_have_one(line) { respelled(line) } else { line.to_owned() })
        .collect()
}

fn respelled(line: &str) -> String {
    let (tokens, mut format) = (tokenize(line), None);
    let (mut text, mut done) = (String::new(), 0);
    for (position, &token) in tokens.iter().enumerate() {
        let Word(word) = token else { continue };
        format = FloatFormat::from_name(word).or(format);
        let (last, payload) = match tokens[position + 1..] {
            [Symbol('('), last @ Word(digits), Symbol(')'), ..] => (last, Some(digits)),
            _ => (token, None),
        };
        let Some((format, bits)) = format.and_then(|format| Some((format, bits_of(word, payload, format)?))) else {
            continue;
        };
        let Some((start, last_start)) =
            token.offset_in(line).zip(last.offset_in(line)).filter(|(start, _)| *start >= done)
        else {
            continue;
        };
        text.extend([&line[done..start], &older_spelling(bits, format)]);
        done = payload.map_or(start + word.len(), |_| {
            line[last_start..].find(')').map_or(line.len(), |end| last_start + end + 1)
        });
    }
    text + &line[done..]
}

fn bits_of(word: &str, payload: Option<&str>, format: FloatFormat) -> Option<u64> {
    if let Some(digits) = word.strip_prefix("f0x") {
        return u64::from_str_radix(digits, 16).ok().filter(|_| 4 * digits.len() == format.width() as usize);
    }
    let (sign, quiet) = (1 << (format.width() - 1), 1 << (format.fraction_bits() - 1));
    let payload = || u64::from_str_radix(payload?.strip_prefix("0x")?, 16).ok().filter(|&payload| payload < quiet);
    let fraction = match word.strip_prefix(['+', '-'])? {
        "inf" => 0,
        "qnan" => quiet,
        "nan" => quiet | payload()?,
        "snan" => payload()?,
        _ => return None,
    };
    Some(if word.starts_with('-') { sign } else { 0 } | (sign - 2 * quiet) | fraction)
}

/// A float is written as the double of the same value, or of the same payload.
fn older_spelling(bits: u64, format: FloatFormat) -> String {
    match format {
        FloatFormat::Half => format!("0xH{bits:04X}"),
        FloatFormat::BFloat => format!("0xR{bits:04X}"),
        FloatFormat::Single => format!("0x{:016X}", single_as_double(bits)),
        FloatFormat::Double => format!("0x{bits:016X}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_takes_the_type_before_it() {
        for (new, old) in [
            ("%a = fmul ninf float %inf, f0x3FC00000 ; -inf", "%a = fmul ninf float %inf, 0x3FF8000000000000 ; -inf"),
            ("call void @f(half -inf, bfloat f0x3F80)", "call void @f(half 0xHFC00, bfloat 0xR3F80)"),
            (
                "ret <2 x float> <float +qnan, float -snan(0x1)>",
                "ret <2 x float> <float 0x7FF8000000000000, float 0xFFF0000020000000>",
            ),
            ("define float @f(float nofpclass(nan inf) %x)", "define float @f(float nofpclass(nan inf) %x)"),
        ] {
            assert_eq!(with_older_floats(new), old);
        }
    }
}
