//! A launch as the user gave it, and the state that it is for a kernel.

use std::collections::BTreeMap;
use std::str::FromStr;

use wavecheck::ElementType::{self, *};
use wavecheck::State;
use wavecheck::isa::AddressSpace;
use wavecheck::isa::ir::{IrFunction, Parameter};

use super::argument::{Argument, Value};
use super::array::Array;
use crate::cli::names;
use crate::cli::status::Error;

/// Arguments take LDS from here down, and the kernel's own variables from 0 up.
const LDS_END: u32 = 1 << 16;
const LDS_ALIGN: u32 = 128;

#[derive(Clone, Copy, Debug)]
pub struct Extents(pub [u32; 3]);

impl FromStr for Extents {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "give one to three numbers from 1, such as 16,16";
        let mut extents = [1; 3];
        for (axis, number) in text.split([',', 'x']).enumerate() {
            *extents.get_mut(axis).ok_or(FORM)? =
                number.trim().parse().ok().filter(|&extent| extent > 0).ok_or(FORM)?;
        }
        Ok(Self(extents))
    }
}

pub struct Launch {
    block: [u32; 3],
    without_arguments: State,
    arguments: Vec<Argument>,
}

impl Launch {
    pub fn new(Extents(grid): Extents, Extents(block): Extents, arguments: Vec<Argument>) -> Result<Self, Error> {
        let without_arguments =
            State::whole(grid, block).map_err(|cause| Error(format!("--grid and --block: {cause}")))?;
        Ok(Self { block, without_arguments, arguments })
    }

    /// `start` is where the arguments lie in the kernarg segment.
    pub fn state(&self, kernel: &IrFunction, start: u64) -> Result<State, Error> {
        self.require_block(kernel)?;
        let (mut state, mut lds) = (self.without_arguments.clone(), LDS_END);
        for (position, argument) in self.by_position(kernel)? {
            let parameter = &kernel.parameters[position];
            let (name, offset) = (parameter.name_at(position), start + parameter.offset);
            let unfit = |what: &str| {
                Error(format!("--arg {}: {name} of {} {what}", argument.text, names::readable(&kernel.name)))
            };
            match (&argument.value, pointed_space(parameter)) {
                (Value::Null, Some(_)) => state.set_bytes(offset, vec![0; parameter.size as usize]),
                (Value::Lds(size), Some(AddressSpace::LOCAL)) => {
                    lds = lds.checked_sub(*size).ok_or_else(|| unfit("does not fit in LDS"))? / LDS_ALIGN * LDS_ALIGN;
                    state.set_bytes(offset, lds.to_le_bytes().to_vec());
                }
                (_, Some(AddressSpace::LOCAL)) => return Err(unfit("points into LDS: give its size, as in lds:1024")),
                (Value::Array(array), Some(_)) if parameter.size == 8 => {
                    state.set_buffer(offset, &name, array.bytes.clone());
                    if let Some(ty) = array.element {
                        state.set_element_type(&name, ty);
                    }
                }
                (_, Some(_)) => return Err(unfit("is a pointer: give a buffer, as in x.npy or f32[64]")),
                (value, None) => {
                    state.set_bytes(offset, by_value(parameter, value).ok_or_else(|| unfit(&describe(parameter)))?)
                }
            }
        }
        Ok(state)
    }

    pub fn buffers(&self, kernel: &IrFunction) -> Vec<(String, &Array)> {
        let mut buffers = Vec::new();
        for (position, argument) in self.by_position(kernel).unwrap_or_default() {
            let parameter = &kernel.parameters[position];
            if let (Value::Array(array), Some(_)) = (&argument.value, pointed_space(parameter)) {
                buffers.push((parameter.name_at(position), array));
            }
        }
        buffers
    }

    pub fn left_out(&self, kernel: &IrFunction) -> Vec<String> {
        let given = self.by_position(kernel).unwrap_or_default();
        let absent = names_of(kernel).into_iter().enumerate().filter(|(position, _)| !given.contains_key(position));
        absent.map(|(_, name)| name).collect()
    }

    /// An argument without a name follows the one before it.
    fn by_position(&self, kernel: &IrFunction) -> Result<BTreeMap<usize, &Argument>, Error> {
        let (names, mut placed, mut next) = (names_of(kernel), BTreeMap::new(), 0);
        for argument in &self.arguments {
            let position = argument.name.as_ref().map_or(Some(next), |name| names.iter().position(|own| own == name));
            let Some(position) = position.filter(|&position| position < names.len()) else {
                let kernel = names::readable(&kernel.name);
                return Err(Error(format!("--arg {}: {kernel} takes only ({})", argument.text, names.join(", "))));
            };
            if placed.insert(position, argument).is_some() {
                return Err(Error(format!("--arg {}: {} is given twice", argument.text, names[position])));
            }
            next = position + 1;
        }
        Ok(placed)
    }

    /// The compiler counts on the sizes that a kernel states.
    fn require_block(&self, kernel: &IrFunction) -> Result<(), Error> {
        let refuse =
            |size: String| Err(Error(format!("--block: {} is compiled for {size}", names::readable(&kernel.name))));
        let stated = kernel.attributes.get("amdgpu-flat-work-group-size").and_then(|range| range.split_once(','));
        let range =
            stated.and_then(|(least, most)| Some(least.trim().parse::<u32>().ok()?..=most.trim().parse().ok()?));
        match (kernel.required_workgroup_size, range) {
            (Some([x, y, z]), _) if [x, y, z] != self.block => refuse(format!("workgroups of {x},{y},{z}")),
            (_, Some(range)) if !range.contains(&self.block.iter().product()) => {
                refuse(format!("{} to {} work-items in a workgroup", range.start(), range.end()))
            }
            _ => Ok(()),
        }
    }
}

fn names_of(kernel: &IrFunction) -> Vec<String> {
    let explicit = kernel.parameters.iter().take_while(|parameter| !parameter.is_hidden);
    explicit.enumerate().map(|(position, parameter)| parameter.name_at(position)).collect()
}

fn pointed_space(parameter: &Parameter) -> Option<AddressSpace> {
    let [only] = parameter.leaves[..] else { return None };
    only.ty.address_space()
}

/// The types that a parameter of one number may be given in. Of IR's integers, the sign is not known.
fn scalar_types(parameter: &Parameter) -> &'static [ElementType] {
    let [only] = parameter.leaves[..] else { return &[] };
    match (only.is_float, parameter.size) {
        (true, 2) => &[F16, Bf16],
        (true, 4) => &[F32],
        (true, 8) => &[F64],
        (false, 1) => &[I8, U8],
        (false, 2) => &[I16, U16],
        (false, 4) => &[I32, U32],
        (false, 8) => &[I64, U64],
        _ => &[],
    }
}

fn by_value(parameter: &Parameter, value: &Value) -> Option<Vec<u8>> {
    let types = scalar_types(parameter);
    match value {
        Value::Number(text) if !types.contains(&Bf16) => {
            types.iter().find_map(|ty| Some(ty.parse(text)?.to_le_bytes()[..ty.bytes()].to_vec()))
        }
        Value::Array(array) => {
            // Padding at the end may be left out.
            let least = parameter.leaves.last().map_or(0, |last| last.offset + u64::from(last.ty.bits().div_ceil(8)));
            let has_its_type = types.is_empty() || array.element.is_none_or(|own| types.contains(&own));
            (has_its_type && (least..=parameter.size).contains(&(array.bytes.len() as u64)))
                .then(|| array.bytes.clone())
        }
        _ => None,
    }
}

fn describe(parameter: &Parameter) -> String {
    match scalar_types(parameter) {
        [] => format!("takes {} bytes, as in f32:1,2 or a file", parameter.size),
        types => {
            let names = Vec::from_iter(types.iter().map(ToString::to_string));
            format!("is one {}, as in {}:1", names.join(" or "), types[0])
        }
    }
}
