//! Between a state and its stored form, with the checks that span several keys.

use serde_json::{Value, json};
use wavecheck_isa::{PhysReg, Target, WaveSize};
use wavecheck_sim::{Grid, LANES, LaneMask, RegisterValue};

use super::error::{Problem, StateError};
use super::format::{StoredArgument, StoredBytes, StoredState, VERSION};
use super::launch::{Argument, State};
use super::numbers::{Bytes, Decimal, Hex, dwords};

/// In work-items.
pub(crate) const LARGEST_WORKGROUP: u32 = 1024;
const MOST_WORKGROUPS: u128 = 1 << 20;
const WAVE32_LANES: usize = WaveSize::Wave32.lanes() as usize;

impl State {
    pub fn from_json(text: &str) -> Result<Self, StateError> {
        let value: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| Problem::Syntax(cause.to_string()).of_state())?;
        if !value.is_object() {
            return Err(Problem::NotAnObject.of_state());
        }
        // A newer format may have keys that this one would refuse.
        if Decimal::<u64>::try_from(value["version"].clone()).is_ok_and(|version| version.0 > VERSION) {
            return Err(Problem::NewerVersion { latest: VERSION }.at("version"));
        }
        let stored = serde_path_to_error::deserialize(value)
            .map_err(|cause| Problem::Shape(cause.inner().to_string()).at(cause.path()))?;
        Self::from_stored(stored)
    }

    /// A whole launch, in which nothing is left to be drawn.
    #[doc(hidden)]
    pub fn whole(workgroups: [u32; 3], workgroup_size: [u32; 3]) -> Result<Self, StateError> {
        Self::from_stored(StoredState {
            grid: Some(workgroups.map(Decimal)),
            workgroup_size: Some(workgroup_size.map(Decimal)),
            schedule: Some(Decimal(0)),
            filler: Some(Default::default()),
            ..StoredState::default()
        })
    }

    fn from_stored(stored: StoredState) -> Result<Self, StateError> {
        let triple = |numbers: [Decimal<u32>; 3]| numbers.map(|number| number.0);
        let mut state = Self {
            exec: stored.exec.map(|exec| LaneMask(exec.0)),
            workgroup_size: stored.workgroup_size.map(triple),
            workgroup_id: stored.workgroup_id.map(triple),
            wave: stored.wave.unwrap_or_default().0,
            schedule: stored.schedule.map(|number| number.0),
            buffers: stored.buffers.into_iter().map(|(name, bytes)| (name, bytes.0.into())).collect(),
            addresses: stored.addresses.into_iter().map(|(name, address)| (name, address.0)).collect(),
            memory: stored.memory.into_iter().map(|run| (run.address.0, run.bytes.0.into())).collect(),
            filler: stored.filler.map(Into::into),
            ..Self::default()
        };
        for (name, value) in &stored.registers {
            state.set_register(name, value)?;
        }
        for argument in stored.args {
            state.add_argument(argument)?;
        }
        if let Some(name) = state.addresses.keys().find(|name| !state.buffers.contains_key(*name)) {
            return Err(Problem::NoSuchBuffer.at(format_args!("addresses.{name}")));
        }
        let size = state.workgroup_size.unwrap_or([1; 3]);
        if !size.iter().all(|extent| (1..=LARGEST_WORKGROUP).contains(extent)) {
            return Err(Problem::WorkgroupSize { largest: LARGEST_WORKGROUP }.at("workgroup_size"));
        }
        state.require_wave(WaveSize::Wave32)?;
        state.workgroups = stored.grid.map(triple);
        if (state.workgroups.is_some() || state.schedule.is_some()) && size.iter().product::<u32>() > LARGEST_WORKGROUP
        {
            return Err(Problem::WorkItems { largest: LARGEST_WORKGROUP }.at("workgroup_size"));
        }
        let count = |grid: [u32; 3]| grid.into_iter().map(u128::from).product::<u128>();
        if state.workgroups.is_some_and(|grid| !(1..=MOST_WORKGROUPS).contains(&count(grid))) {
            return Err(Problem::Workgroups.at("grid"));
        }
        state.set_grid(stored.global_size.map(triple), stored.global_offset, stored.dimensions)?;
        Ok(state)
    }

    fn set_grid(
        &mut self,
        size: Option<[u32; 3]>,
        offset: Option<[Decimal<u64>; 3]>,
        dimensions: Option<Decimal<u32>>,
    ) -> Result<(), StateError> {
        let Some(size) = size else {
            let key = offset.map(|_| "global_offset").or(dimensions.map(|_| "dimensions"));
            return key.map_or(Ok(()), |key| Err(Problem::Needs("global_size").at(key)));
        };
        let group = self.workgroup_size.ok_or_else(|| Problem::Needs("workgroup_size").at("global_size"))?;
        let id = *self.workgroup_id.get_or_insert_default();
        if (0..3).any(|axis| id[axis].saturating_mul(group[axis]) >= size[axis]) {
            return Err(Problem::OutsideGrid.at("global_size"));
        }
        let grid = self.grid.insert(Grid::new(size));
        grid.offset = offset.unwrap_or_default().map(|number| number.0);
        grid.dimensions = dimensions.map_or(3, |number| number.0);
        if (1..=3).contains(&grid.dimensions) { Ok(()) } else { Err(Problem::Dimensions.at("dimensions")) }
    }

    /// Whether it suits the size of this processor's waves, which a state does not name.
    pub fn fits(&self, target: Target) -> Result<(), StateError> {
        match &self.wave32_key {
            Some(key) if target.wave() != WaveSize::Wave32 => Err(Problem::ForWave32.at(key)),
            _ => self.require_wave(target.wave()),
        }
    }

    fn require_wave(&self, size: WaveSize) -> Result<(), StateError> {
        let waves = self.workgroup_size.iter().flatten().product::<u32>().div_ceil(size.lanes());
        if self.wave < waves { Ok(()) } else { Err(Problem::NoSuchWave(self.wave).at("wave")) }
    }

    fn set_register(&mut self, name: &str, value: &Value) -> Result<(), StateError> {
        let here = |problem: Problem| problem.at(format_args!("registers.{name}"));
        let register = PhysReg::from_name(name.strip_prefix('$').unwrap_or(name))
            .filter(|register| register.extent().bits() >= 32)
            .ok_or_else(|| here(Problem::NotARegister))?;
        let count = register.units().len();
        if register == PhysReg::EXEC {
            self.exec = Some(LaneMask(Decimal::try_from(value.clone()).map_err(here)?.0));
        } else if register == PhysReg::EXEC.mask_part(WaveSize::Wave32) {
            self.exec = Some(LaneMask(dwords(value, 1).map_err(here)?[0].into()));
            self.wave32_key = Some(format!("registers.{name}"));
        } else if register.overlaps(PhysReg::EXEC) {
            return Err(here(Problem::HighHalfOfExec));
        } else if let Value::Array(lanes) = value {
            if !register.file().is_vector() || ![WAVE32_LANES, LANES].contains(&lanes.len()) {
                return Err(here(Problem::LaneCount { given: lanes.len() }));
            }
            if lanes.len() == WAVE32_LANES {
                self.wave32_key = Some(format!("registers.{name}"));
            }
            let read = |(lane, value)| {
                dwords(value, count).map_err(|problem| problem.at(format_args!("registers.{name}[{lane}]")))
            };
            let lanes: Vec<_> = lanes.iter().enumerate().map(read).collect::<Result<_, _>>()?;
            let of_dword =
                |dword| RegisterValue::Lanes(Box::new(std::array::from_fn(|lane| lanes[lane % lanes.len()][dword])));
            self.registers.extend(register.units().zip((0..count).map(of_dword)));
        } else {
            let values = dwords(value, count).map_err(here)?;
            self.registers.extend(register.units().zip(values.into_iter().map(RegisterValue::Uniform)));
        }
        Ok(())
    }

    fn add_argument(&mut self, stored: StoredArgument) -> Result<(), StateError> {
        let position = self.arguments.len();
        let argument = match (stored.bytes, stored.buffer) {
            (Some(bytes), None) => Argument::Bytes(bytes.0),
            (None, Some(name)) if self.buffers.contains_key(&name) => Argument::Buffer(name),
            (None, Some(_)) => return Err(Problem::NoSuchBuffer.at(format_args!("args[{position}].buffer"))),
            _ => return Err(Problem::ArgumentContents.at(format_args!("args[{position}]"))),
        };
        self.arguments.push((stored.offset.0.into(), argument));
        Ok(())
    }

    pub fn to_json(&self) -> Value {
        let lanes = if self.wave32_key.is_some() { WAVE32_LANES } else { LANES };
        let registers = self.registers.iter().map(|(unit, value)| match value {
            RegisterValue::Uniform(value) => (unit.to_string(), json!(value)),
            RegisterValue::Lanes(values) => (unit.to_string(), json!(values[..lanes])),
        });
        let arguments = self.arguments.iter().map(|(offset, argument)| {
            let offset = Decimal(*offset as u32);
            match argument {
                Argument::Bytes(bytes) => StoredArgument { offset, bytes: Some(Bytes(bytes.to_vec())), buffer: None },
                Argument::Buffer(name) => StoredArgument { offset, bytes: None, buffer: Some(name.clone()) },
            }
        });
        json!(StoredState {
            version: Decimal(VERSION),
            exec: self.exec.map(|exec| Hex(exec.0)),
            registers: registers.collect(),
            workgroup_size: self.workgroup_size.map(|size| size.map(Decimal)),
            workgroup_id: self.workgroup_id.map(|id| id.map(Decimal)),
            wave: (self.wave != 0).then_some(Decimal(self.wave)),
            schedule: self.schedule.map(Decimal),
            grid: self.workgroups.map(|grid| grid.map(Decimal)),
            global_size: self.grid.map(|grid| grid.size.map(Decimal)),
            global_offset: self.grid.map(|grid| grid.offset.map(Decimal)),
            dimensions: self.grid.map(|grid| Decimal(grid.dimensions)),
            memory: self
                .memory
                .iter()
                .map(|run| StoredBytes { address: Hex(run.0), bytes: Bytes(run.1.to_vec()) })
                .collect(),
            args: arguments.collect(),
            buffers: self.buffers.iter().map(|(name, bytes)| (name.clone(), Bytes(bytes.to_vec()))).collect(),
            addresses: self.addresses.iter().map(|(name, &address)| (name.clone(), Hex(address))).collect(),
            filler: self.filler.as_ref().map(Into::into),
            ..StoredState::default()
        })
    }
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
    fn a_state_for_wave32_fits_only_that() {
        let lanes = serde_json::json!({ "version": 1, "registers": { "$vgpr1": Vec::from_iter(0..32) } });
        let third_wave = serde_json::json!({ "version": 1, "workgroup_size": [96, 1, 1], "wave": 2 });
        for (stored, key) in [(lanes, "registers"), (third_wave, "wave")] {
            let state = State::from_json(&stored.to_string()).unwrap();
            assert_eq!(state.to_json()[key], stored[key]);
            assert!(state.fits("gfx1030".parse().unwrap()).is_ok());
            assert!(state.fits(Target::GFX900).unwrap_err().to_string().starts_with(key));
        }
    }

    #[test]
    fn errors_name_the_place_and_the_cause() {
        for (text, message) in [
            (r#"{"registers": {"$vgpr0": [1, 2]}}"#, "registers.$vgpr0: has 2 values"),
            (r#"{"registers": {"$sgpr0": 4294967296}}"#, "registers.$sgpr0: does not fit in 32 bits"),
            (r#"{"registers": {"$sgpr0": 1.5}}"#, "must be an integer"),
            (r#"{"registers": {"$sgpr0": "12"}}"#, "hexadecimal digits"),
            (r#"{"args": [{"offset": 0, "buffer": "x"}]}"#, "args[0].buffer: must be the name"),
            (r#"{"workgroup_size": [8, 8, 2], "wave": 4}"#, "large enough to have wave 4"),
            (r#"{"exce": 1}"#, "exce: unknown field"),
            (r#"{"version": 2, "novelty": 1}"#, "version: is newer"),
            (r#"{"filler": {"palette_share": 256}}"#, "filler.palette_share: does not fit in 8 bits"),
            (r#"{"buffers": {"out": "abc"}}"#, "buffers.out: must be hexadecimal bytes"),
            ("[]", "must be an object"),
            ("{", "line 1 column 1"),
        ] {
            let error = State::from_json(text).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
