//! Reading a state from JSON.

use serde_json::{Map, Value};
use wavecheck_isa::PhysReg;
use wavecheck_sim::{Filler, LANES, LaneMask, RegisterValue};

use super::{Argument, FORMAT_VERSION, State};

/// What is wrong with a state, and where in it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StateError(String);

type Read<T> = Result<T, StateError>;

/// A JSON value, with the keys that lead to it.
#[derive(Clone)]
struct Node<'a> {
    value: &'a Value,
    path: String,
}

impl<'a> Node<'a> {
    fn error<T>(&self, problem: impl std::fmt::Display) -> Read<T> {
        Err(StateError(format!("{} {problem}", if self.path.is_empty() { "the state" } else { &self.path })))
    }

    fn entries(&self) -> Read<impl Iterator<Item = (&'a str, Self)> + use<'a>> {
        let Some(object): Option<&'a Map<_, _>> = self.value.as_object() else {
            return self.error("must be an object");
        };
        let prefix = if self.path.is_empty() { String::new() } else { format!("{}.", self.path) };
        Ok(object.iter().map(move |(key, value)| (key.as_str(), Self { value, path: format!("{prefix}{key}") })))
    }

    fn items(&self) -> Read<Vec<Self>> {
        let Some(items) = self.value.as_array() else { return self.error("must be an array") };
        Ok(items
            .iter()
            .enumerate()
            .map(|(index, value)| Self { value, path: format!("{}[{index}]", self.path) })
            .collect())
    }

    /// An integer of `count` dwords, lowest first. A negative one is in two's complement, and `null` is zero.
    fn dwords(&self, count: usize) -> Read<Vec<u32>> {
        let (mut dwords, fill) = match self.value {
            Value::Null => (Vec::new(), 0),
            Value::Number(number) => match number.as_i128() {
                Some(value @ 0..) => (vec![value as u32, (value >> 32) as u32], 0),
                Some(value) if count > 1 || value >= i32::MIN.into() => {
                    (vec![value as u32, (value >> 32) as u32], u32::MAX)
                }
                Some(_) => return self.error("does not fit in 32 bits"),
                None => {
                    return self
                        .error("must be an integer; write a float's bits, or a large number, as a \"0x\" string");
                }
            },
            Value::String(text) => {
                let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or_default().replace('_', "");
                let dword = |digits: &[u8]| {
                    digits.iter().try_fold(0, |value, &digit| Some(value << 4 | char::from(digit).to_digit(16)?))
                };
                match digits
                    .as_bytes()
                    .rchunks(8)
                    .map(dword)
                    .collect::<Option<Vec<_>>>()
                    .filter(|dwords| !dwords.is_empty())
                {
                    Some(dwords) => (dwords, 0),
                    None => return self.error(format_args!("must be \"0x\" and hexadecimal digits, not {text:?}")),
                }
            }
            _ => return self.error("must be an integer or a \"0x\" string"),
        };
        if dwords.iter().skip(count).any(|&dword| dword != fill) {
            return self.error(format_args!("does not fit in {} bits", 32 * count));
        }
        dwords.resize(count, fill);
        Ok(dwords)
    }

    fn u32(&self) -> Read<u32> {
        Ok(self.dwords(1)?[0])
    }

    fn u64(&self) -> Read<u64> {
        self.dwords(2).map(|dwords| u64::from(dwords[1]) << 32 | u64::from(dwords[0]))
    }

    fn bytes(&self) -> Read<Vec<u8>> {
        let Some(text) = self.value.as_str() else { return self.error("must be a string of hexadecimal bytes") };
        hex::decode(text.split_whitespace().collect::<String>())
            .or_else(|cause| self.error(format_args!("must be hexadecimal bytes: {cause}")))
    }

    fn triple(&self) -> Read<[u32; 3]> {
        let numbers = self.items()?.iter().map(Self::u32).collect::<Read<Vec<_>>>()?;
        numbers.try_into().or_else(|_| self.error("must have three numbers"))
    }
}

impl State {
    pub fn from_json(text: &str) -> Result<Self, StateError> {
        let value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| StateError(format!("this is not JSON: {cause}")))?;
        let root = Node { value: &value, path: String::new() };
        if let Some((_, version)) = root.entries()?.find(|(key, _)| *key == "version")
            && version.u64()? > FORMAT_VERSION
        {
            return version.error(format_args!("is newer than {FORMAT_VERSION}, the latest that this wavecheck reads"));
        }
        let mut state = Self::default();
        for (key, node) in root.entries()? {
            match key {
                "exec" => state.exec = Some(LaneMask(node.u64()?)),
                "registers" => node.entries()?.try_for_each(|(name, value)| state.read_register(name, &value))?,
                "workgroup_size" => state.workgroup_size = Some(read_workgroup_size(&node)?),
                "workgroup_id" => state.workgroup_id = Some(node.triple()?),
                "wave" => state.wave = node.u32()?,
                "args" => state.arguments = node.items()?.iter().map(|item| read_argument(item, &value)).collect::<Read<_>>()?,
                "buffers" => state.buffers = node.entries()?.map(|(name, bytes)| Ok((name.to_owned(), bytes.bytes()?))).collect::<Read<_>>()?,
                "filler" => state.filler = Some(read_filler(&node)?),
                // `run` adds these, and its output can be an input.
                "version" | "instructions" | "function" | "fault" | "undefined_dwords" => {}
                _ => return node.error("is not a key of a state, which are exec, registers, workgroup_size, workgroup_id, wave, args, buffers and filler"),
            }
        }
        let workitems = state.workgroup_size.map_or(1, |size| size.iter().product::<u32>());
        if state.wave >= workitems.div_ceil(LANES as u32) {
            return root.error(format_args!("needs a workgroup_size that is large enough to have wave {}", state.wave));
        }
        Ok(state)
    }

    fn read_register(&mut self, name: &str, node: &Node<'_>) -> Read<()> {
        let register = PhysReg::from_name(name.strip_prefix('$').unwrap_or(name))
            .filter(|register| register.extent().bits() >= 32);
        let Some(register) = register else {
            return node.error("is not a physical register, such as $vgpr0, $sgpr4_sgpr5 or $vcc");
        };
        let count = register.units().len();
        if register == PhysReg::EXEC {
            self.exec = Some(LaneMask(node.u64()?));
        } else if register.overlaps(PhysReg::EXEC) {
            return node.error("is half of EXEC; give all of it under the key exec");
        } else if node.value.is_array() {
            let lanes = node.items()?.iter().map(|lane| lane.dwords(count)).collect::<Read<Vec<_>>>()?;
            if !register.file().is_vector() || lanes.len() != LANES {
                return node.error(format_args!(
                    "has {} values; a scalar register takes one, and a vector register one or {LANES}",
                    lanes.len()
                ));
            }
            let of_dword =
                |dword: usize| RegisterValue::Lanes(Box::new(std::array::from_fn(|lane| lanes[lane][dword])));
            self.registers.extend(register.units().zip((0..count).map(of_dword)));
        } else {
            self.registers.extend(register.units().zip(node.dwords(count)?.into_iter().map(RegisterValue::Uniform)));
        }
        Ok(())
    }
}

fn read_workgroup_size(node: &Node<'_>) -> Read<[u32; 3]> {
    let size = node.triple()?;
    if size.iter().all(|extent| (1..=1024).contains(extent)) {
        Ok(size)
    } else {
        node.error("must be from 1 to 1024 along each axis")
    }
}

fn read_argument(node: &Node<'_>, state: &Value) -> Read<(u64, Argument)> {
    let (mut offset, mut arguments) = (None, Vec::new());
    for (key, value) in node.entries()? {
        match (key, value.value.as_str()) {
            ("offset", _) => offset = Some(value.u32()?.into()),
            ("bytes", _) => arguments.push(Argument::Bytes(value.bytes()?)),
            ("buffer", Some(name)) if state["buffers"].get(name).is_some() => {
                arguments.push(Argument::Buffer(name.to_owned()))
            }
            ("buffer", _) => return value.error("must be the name of one of the buffers"),
            _ => return value.error("is not a key of an argument, which are offset, and bytes or buffer"),
        }
    }
    match (offset, arguments.pop(), arguments.is_empty()) {
        (Some(offset), Some(argument), true) => Ok((offset, argument)),
        _ => node.error("must have an offset, and either bytes or a buffer"),
    }
}

fn read_filler(node: &Node<'_>) -> Read<Filler> {
    let mut filler = Filler::default();
    for (key, value) in node.entries()? {
        match key {
            "seed" => filler.seed = value.u64()?,
            "mask" => filler.mask = value.u32()?,
            "palette" => filler.palette = value.items()?.iter().map(Node::u64).collect::<Read<_>>()?,
            "palette_share" => {
                filler.palette_share = value.u32()?.try_into().or_else(|_| value.error("must be below 256"))?
            }
            _ => return value.error("is not a key of the filler, which are seed, mask, palette and palette_share"),
        }
    }
    Ok(filler)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A state in format 1, as it was first written. It must always open.
    const STORED: &str = r#"{"version":1,"exec":"0x00000000000000ff","registers":{"$sgpr0":7,"$vcc_lo":255,"$vcc_hi":1},
        "workgroup_size":[8,8,2],"workgroup_id":[1,0,0],"wave":1,
        "args":[{"offset":0,"buffer":"out"},{"offset":8,"bytes":"0a000000"}],
        "buffers":{"out":"cdcdcdcd"},"filler":{"seed":"0x2a","mask":"0xff","palette":["0x3ff0000000000000"],"palette_share":64}}"#;

    #[test]
    fn a_stored_state_opens_whole() {
        assert_eq!(State::from_json(STORED).unwrap().to_json(), serde_json::from_str::<Value>(STORED).unwrap());
    }

    #[test]
    fn a_tuple_is_split_into_dwords() {
        let state = State::from_json(r#"{"registers": {"$sgpr2_sgpr3": "0x100000002", "vgpr0": -1}}"#).unwrap();
        assert_eq!(state.to_json()["registers"], serde_json::json!({ "$sgpr2": 2, "$sgpr3": 1, "$vgpr0": u32::MAX }));
    }

    #[test]
    fn errors_name_the_place_and_the_cause() {
        for (text, message) in [
            (r#"{"registers": {"$vgpr0": [1, 2]}}"#, "registers.$vgpr0 has 2 values"),
            (r#"{"registers": {"$sgpr0": 4294967296}}"#, "registers.$sgpr0 does not fit in 32 bits"),
            (r#"{"registers": {"$sgpr0": 1.5}}"#, "must be an integer"),
            (r#"{"registers": {"$sgpr0": "12"}}"#, "hexadecimal digits"),
            (r#"{"args": [{"offset": 0, "buffer": "x"}]}"#, "args[0].buffer must be the name"),
            (r#"{"workgroup_size": [8, 8, 2], "wave": 2}"#, "large enough to have wave 2"),
            (r#"{"exce": 1}"#, "exce is not a key"),
            (r#"{"version": 2, "novelty": 1}"#, "version is newer"),
            ("{", "line 1 column 1"),
        ] {
            let error = State::from_json(text).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
