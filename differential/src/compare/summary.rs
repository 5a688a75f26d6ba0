//! An input in a line.

use wavecheck_sim::{Environment, Place, RegisterValue, Start};

use crate::element::ElementType;
use crate::state::State;

/// `state` is what the start's launch is saved as.
pub(super) fn summarize(state: &State, start: &Start<'_>, environment: &Environment<'_>) -> String {
    const MOST_PARTS: usize = 12;
    let launch = start.launch();
    let mut parts = vec![if start.exec() == start.lanes() {
        "exec = all".to_owned()
    } else {
        format!("exec = {:#x}", start.exec().0)
    }];
    if environment.sees_workgroup() {
        let ([x, y, z], id) = (launch.workgroup_size, launch.workgroup_id);
        let wave = match (launch.schedule, launch.wave) {
            (Some(schedule), _) => format!("all waves, in schedule {schedule}, of "),
            (None, 0) => String::new(),
            (None, wave) => format!("wave {wave} of "),
        };
        parts.push(match launch.workgroups {
            Some(count) => format!("{count:?} workgroups of {x}x{y}x{z}"),
            None => format!("{wave}workgroup {id:?} of {x}x{y}x{z}"),
        });
        parts.extend(launch.grid.map(|grid| format!("grid of {:?} work-items from {:?}", grid.size, grid.offset)));
    }
    for (unit, value) in launch.registers.iter().filter(|(_, value)| **value != RegisterValue::Uniform(0)) {
        let set: Vec<_> = start.lanes().iter().filter(|&lane| value.lane(lane) != 0).collect();
        parts.push(match value {
            RegisterValue::Uniform(value) => format!("{unit} = {value:#010x}"),
            _ if set.len() > 3 => format!("{unit} = {} values", set.len()),
            _ => set
                .iter()
                .map(|&lane| format!("{unit}[{lane}] = {:#010x}", value.lane(lane)))
                .collect::<Vec<_>>()
                .join(", "),
        });
    }
    for (offset, bytes) in launch.arguments.iter().filter(|(_, bytes)| bytes.iter().any(|&byte| byte != 0)) {
        parts.push(argument(state, environment, *offset, bytes));
    }
    let is_buffer = |address: u64| state.buffers().any(|buffer| buffer.1 == address);
    for (address, bytes) in launch.all_memory().filter(|(address, bytes)| bytes.len() <= 16 && !is_buffer(*address)) {
        parts.push(format!("{} = {}", Place::of(address), hex::encode(bytes)));
    }
    parts.retain(|part| !part.is_empty());
    let rest = if parts.len() > MOST_PARTS {
        "and more"
    } else if state.buffers().next().is_some() {
        "the buffers as saved, the rest 0"
    } else if environment.is_kernel() && launch.filler.mask != 0 {
        "memory random, the rest 0"
    } else {
        "the rest 0"
    };
    parts.truncate(MOST_PARTS);
    format!("{}, {rest}", parts.join(", "))
}

/// By its name and type, if it is a whole parameter.
fn argument(state: &State, environment: &Environment<'_>, offset: u64, bytes: &[u8]) -> String {
    let digits = format!("0x{}", hex::encode(Vec::from_iter(bytes.iter().rev().copied())));
    let mut parameters = environment.signature().into_iter().flat_map(|kernel| kernel.parameters.iter().enumerate());
    let found =
        parameters.find(|(_, one)| environment.first_argument_offset() + one.offset == offset && one.leaves.len() == 1);
    let Some((position, parameter)) = found else { return format!("argument at {offset} = {digits}") };
    let (name, leaf) = (parameter.name_at(position), parameter.leaves[0]);
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let value = match (leaf.is_float, leaf.ty.bits()) {
        _ if leaf.ty.address_space().is_some() => {
            let buffer = state.buffers().find(|buffer| buffer.1 == bits);
            buffer.map(|(own, _, bytes)| if own == name { format!("{} bytes", bytes.len()) } else { own.to_owned() })
        }
        (true, 32) => Some(ElementType::F32.show(bits)),
        (true, 64) => Some(ElementType::F64.show(bits)),
        (true, _) => None,
        (false, width) => ElementType::of_ir(&format!("i{width}")).map(|ty| ty.show(bits)),
    };
    format!("{name} = {}", value.unwrap_or(digits))
}
