//! An input in a line.

use wavecheck_sim::{Environment, Launch, Place, RegisterValue, Start};

pub(super) fn summarize(launch: &Launch, start: &Start<'_>, environment: &Environment<'_>) -> String {
    const MOST_PARTS: usize = 10;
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
        parts
            .push(format!("argument at {offset} = 0x{}", hex::encode(bytes.iter().rev().copied().collect::<Vec<_>>())));
    }
    for (address, bytes) in launch.memory.iter().filter(|(_, bytes)| bytes.len() <= 16) {
        parts.push(format!("{} = {}", Place::of(*address), hex::encode(bytes)));
    }
    parts.retain(|part| !part.is_empty());
    let rest = if parts.len() > MOST_PARTS { "and more" } else { "the rest 0" };
    parts.truncate(MOST_PARTS);
    format!("{}, {rest}", parts.join(", "))
}
