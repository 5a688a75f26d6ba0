//! Runs the rows in `tables/`. Each is one instruction, with the same operands in every lane:
//!
//! ```text
//! [gfx803 ieee]                                   the processor of the rows below, and the modes that are off
//! V_ADD_F32_e64 1, v:1.5f, 0, v:2.0f, 0, 0 -> v:0.5f
//! ```
//!
//! An operand `PLACE:VALUE` is a register, and any other is written as it stands. The places are `v` and `s` for a
//! VGPR and an SGPR, `V` and `S` for pairs, `old` for the first result, `scc` and `vcc`, which are implicit, and
//! generic types such as `s24` and `3xs16`. A result register starts as 0xaaaa5555.
//!
//! A value is an integer, or a float that ends in `h`, `f` or `d`. Elements are joined by `|`, lowest first. A result
//! may also be `nan`, `?` for undefined, hexadecimal with `?` for undefined digits, or `~` and an approximate f32.
//! An element `*` is not checked. The name of a fault in place of a value says that the run stops.

use half::f16;

use crate::machine::Machine;

const STALE: u128 = 0xaaaa_5555_aaaa_5555;

fn ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

/// The number of elements and the bits of each, for a generic type.
fn shape(place: &str) -> Option<(u32, u32)> {
    let (count, element) = place.split_once('x').unwrap_or(("1", place));
    Some((count.parse().ok()?, element.strip_prefix('s')?.parse().ok()?))
}

fn width(place: &str) -> u32 {
    match (place, shape(place)) {
        (_, Some((count, bits))) => count * bits,
        ("scc", _) => 1,
        ("V" | "S" | "vcc", _) => 64,
        _ => 32,
    }
}

fn type_name(place: &str) -> String {
    place.split_once('x').map_or(place.to_owned(), |(count, element)| format!("<{count} x {element}>"))
}

/// The register that starts at this index.
fn register(place: &str, index: usize) -> String {
    match place {
        "v" => format!("vgpr{index}"),
        "s" => format!("sgpr{index}"),
        "V" => format!("vgpr{index}_vgpr{}", index + 1),
        "S" => format!("sgpr{index}_sgpr{}", index + 1),
        _ => place.to_owned(),
    }
}

/// The bits of one element, and which of them are undefined.
fn element(text: &str, bits: u32) -> (u128, u128) {
    let digits = |text: String| u128::from_str_radix(&text.replace('_', ""), 16).unwrap();
    if let Some(hex) = text.strip_prefix("0x") {
        let unknown = hex.replace(|c: char| c.is_ascii_hexdigit(), "0").replace('?', "f");
        return (digits(hex.replace('?', "0")), digits(unknown));
    }
    let (number, suffix) = text.split_at(text.len() - 1);
    let value = match suffix {
        "?" => return (0, ones(bits)),
        "h" => f16::from_f64(number.parse().unwrap()).to_bits().into(),
        "f" => number.parse::<f32>().unwrap().to_bits().into(),
        "d" => number.parse::<f64>().unwrap().to_bits().into(),
        _ => text.parse::<i128>().unwrap() as u128,
    };
    (value & ones(bits), 0)
}

fn value(text: &str, bits: u32) -> (u128, u128) {
    let bits = bits / text.split('|').count() as u32;
    let elements = text.split('|').map(|text| element(text, bits)).zip((0..).step_by(bits as usize));
    elements.fold((0, 0), |all, ((value, unknown), shift)| (all.0 | value << shift, all.1 | unknown << shift))
}

fn matches(expected: &str, bits: u32, (got, undefined): (u128, u128)) -> bool {
    let (got, undefined) = (got & ones(bits), undefined & ones(bits));
    if expected == "nan" {
        let quiet = if bits == 64 { 0x7ff8 << 48 } else { 0x7fc0 << 16 };
        return got & !undefined & quiet == quiet;
    }
    if let Some(near) = expected.strip_prefix('~') {
        let is_near = |bits| (f32::from_bits(bits as u32) - near.parse::<f32>().unwrap()).abs() < 1e-5;
        return is_near(got & !undefined) && is_near(got | undefined);
    }
    let unchecked = value(&expected.replace('?', "0").replace('*', "?"), bits).1;
    let (got, undefined, expected) = (got & !unchecked, undefined & !unchecked, &expected.replace('*', "0"));
    (got & !undefined, undefined) == value(expected, bits)
}

/// Builds the code for one row.
struct Row {
    machine: Machine,
    code: String,
    /// Operands are constants, which lowering may fold, and not inputs.
    constant: bool,
}

impl Row {
    fn fill(&mut self, register: &str, value: u128) {
        let physical = wavecheck_isa::PhysReg::from_name(register).unwrap();
        if register == "scc" {
            self.code += &format!("S_CMP_EQ_U32 $sgpr90, {}\n", 1 - value);
        } else if self.constant {
            let opcode = if physical.file().is_vector() { "V_MOV_B32_e32" } else { "S_MOV_B32" };
            for (index, unit) in physical.units().enumerate() {
                self.code += &format!("{unit} = {opcode} {}\n", (value >> (32 * index)) as i32);
            }
        } else {
            self.machine = self.machine.clone().set(register, value);
        }
    }

    fn generic_source(&mut self, place: &str, text: &str, index: usize) -> String {
        let (bits, (value, undefined)) = (width(place), value(text, width(place)));
        if undefined != 0 {
            self.code += &format!("%n{index}:_(s{bits}) = G_IMPLICIT_DEF\n");
        } else if self.constant {
            let signed = (value << (128 - bits)) as i128 >> (128 - bits);
            self.code += &format!("%n{index}:_(s{bits}) = G_CONSTANT i{bits} {signed}\n");
        } else {
            let tuple = [0, 1, 2, 3].map(|offset| format!("vgpr{}", index + offset)).join("_");
            self.fill(&tuple, value | !ones(bits));
            let narrow = if bits == 128 { "COPY" } else { "G_TRUNC" };
            self.code += &format!("%w{index}:_(s128) = COPY ${tuple}\n%n{index}:_(s{bits}) = {narrow} %w{index}\n");
        }
        if !place.contains('x') {
            return format!("%n{index}");
        }
        self.code += &format!("%v{index}:_({}) = G_BITCAST %n{index}\n", type_name(place));
        format!("%v{index}")
    }

    fn check(mut self, line: &str) -> Result<(), String> {
        let (instruction, results) = line.split_once(" -> ").unwrap();
        let results: Vec<_> = results.split(", ").filter_map(|result| result.split_once(':')).collect();
        let (mut defs, mut pins) = (Vec::new(), Vec::new());
        for (index, &(place, _)) in results.iter().enumerate() {
            if shape(place).is_some() {
                defs.push(format!("%r{index}:_({})", type_name(place)));
                pins.push(format!("%r{index}"));
                continue;
            }
            let name = register(place, 2 * index);
            if name != place {
                self.fill(&name, STALE);
                defs.push(format!("${name}"));
            }
            pins.push(format!("${name}"));
        }

        let mut words = Vec::new();
        for (position, word) in instruction.split(' ').enumerate() {
            let (bare, index) = (word.trim_end_matches(','), 4 * position + 4);
            let operand = match bare.split_once(':') {
                None => bare.to_owned(),
                Some((place, text)) if shape(place).is_some() => self.generic_source(place, text, index),
                Some((place, text)) => {
                    let (place, index) = if place == "old" { (results[0].0, 0) } else { (place, index) };
                    let name = register(place, index);
                    self.fill(&name, value(text, width(place)).0);
                    format!("{}${name}", if name == place { "implicit " } else { "" })
                }
            };
            words.push(operand + &word[bare.len()..]);
        }
        let assigned = if defs.is_empty() { String::new() } else { defs.join(", ") + " = " };
        let code = format!("{}{assigned}{}", self.code, words.join(" "));
        let ran = self.machine.try_run(&code, &pins.iter().map(String::as_str).collect::<Vec<_>>())?;

        if ran.fault.is_some() || results[0].1.starts_with(char::is_uppercase) {
            let fault = ran.fault.map_or("no fault".to_owned(), |fault| format!("{fault:?}"));
            return if results[0].1 == fault { Ok(()) } else { Err(fault) };
        }
        for (position, (place, expected)) in results.into_iter().enumerate() {
            let mut lanes = (0..self.machine.target().wave_size()).map(|lane| ran.bits(position, lane));
            if let Some((got, undefined)) = lanes.find(|&got| !matches(expected, width(place), got)) {
                return Err(format!("{place}:{got:#x}, undefined in {undefined:#x}"));
            }
        }
        Ok(())
    }
}

fn check(table: &str) {
    let (mut machine, mut failures) = (Machine::new("gfx900"), Vec::new());
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(settings) = line.strip_prefix('[') {
            let mut words = settings.trim_end_matches(']').split(' ');
            let cpu = words.next().unwrap();
            let modes: Vec<_> = words.map(|mode| format!("{mode}: false")).collect();
            machine = Machine::new(cpu).header(&format!("machineFunctionInfo: {{ mode: {{ {} }} }}", modes.join(", ")));
            continue;
        }
        let failure = [(false, "inputs"), (true, "constants")].into_iter().find_map(|(constant, source)| {
            let got = Row { machine: machine.clone(), code: String::new(), constant }.check(line).err()?;
            Some(format!("{line}\n    from {source}, got {got}"))
        });
        failures.extend(failure);
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

macro_rules! tables {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("tables/", stringify!($name), ".txt")));
        }
    )*};
}

tables!(scalar vector_int vector_float float_modes sub_dword generic later_processors);
