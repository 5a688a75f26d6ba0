//! Changing parts of an input, as far as the function's signature and attributes allow.

use std::collections::BTreeMap;

use wavecheck_sim::{Assignment, Launch, RegisterValue, Source};

use super::generator::Generator;

impl Generator<'_> {
    pub(super) fn permits(&self, launch: &Launch, Assignment { source, value, mask }: Assignment) -> bool {
        match source {
            Source::Register { .. } | Source::Memory(_) => true,
            Source::Argument(offset) => bytes(offset, value, mask).all(|(at, _)| self.is_free_argument(at)),
            Source::WorkgroupId(axis) => value <= self.workgroups.greatest_id(launch, axis as usize),
        }
    }

    /// A pointer keeps the promises that it was drawn for, and a boolean has no other bits.
    fn is_free_argument(&self, offset: u64) -> bool {
        let parameters = self.environment.signature().filter(|_| self.environment.is_kernel()).into_iter();
        let first = self.environment.first_argument_offset();
        parameters.flat_map(|kernel| &kernel.parameters).filter(|parameter| !parameter.is_hidden).any(|parameter| {
            let numbers = parameter.leaves.iter().filter(|leaf| leaf.ty.address_space().is_none());
            let mut places = numbers.map(|leaf| (first + parameter.offset + leaf.offset, leaf.ty.bits() / 8));
            places.any(|(start, size)| (start..start + u64::from(size)).contains(&offset))
        })
    }

    pub(super) fn assigned(&self, launch: &Launch, assignments: &[Assignment]) -> Launch {
        let (mut launch, mut memory) = (launch.clone(), BTreeMap::new());
        for &Assignment { source, value, mask } in assignments {
            match source {
                Source::Register { unit, lane } => {
                    let Some(register) = launch.registers.get_mut(&unit) else { continue };
                    *register = match unit.file().is_vector() && !self.caller.is_uniform(unit) {
                        true => RegisterValue::Lanes(Box::new(std::array::from_fn(|other| {
                            if other == lane { value } else { register.lane(other) }
                        }))),
                        false => RegisterValue::Uniform(value),
                    };
                }
                Source::Argument(offset) => {
                    for (at, byte) in bytes(offset, value, mask) {
                        let runs = launch.arguments.iter_mut();
                        runs.filter_map(|(start, run)| run.get_mut(at.checked_sub(*start)? as usize))
                            .for_each(|old| *old = byte);
                    }
                }
                Source::Memory(address) => memory.extend(bytes(address, value, mask)),
                Source::WorkgroupId(axis) => self.workgroups.move_to(&mut launch, axis as usize, value),
            }
        }
        self.caller.extend_arguments(&mut launch);
        let memory = Vec::from_iter(memory);
        let runs = memory.chunk_by(|left, right| left.0 + 1 == right.0);
        launch.memory.extend(runs.map(|run| (run[0].0, run.iter().map(|&(_, byte)| byte).collect())));
        launch
    }
}

/// The bytes of a dword that have a bit of the mask, each with its address.
fn bytes(address: u64, value: u32, mask: u32) -> impl Iterator<Item = (u64, u8)> {
    let all = (address..).zip(value.to_le_bytes()).zip(mask.to_le_bytes());
    all.filter(|&(_, mask)| mask != 0).map(|(byte, _)| byte)
}
