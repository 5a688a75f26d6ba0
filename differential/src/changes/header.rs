//! The parts of a header that bear on what the code does.

use wavecheck_isa::mir::{Function, Yaml};

/// Whether they agree. llc works out what its input leaves unsaid, so only what both state is compared.
pub(super) fn same_header(before: &Function, after: &Function) -> bool {
    let infos = [before, after].map(Function::machine_info);
    let stack_sizes = [before, after].map(|function| function.header.get("frameInfo")?.integer("stackSize"));
    let shrinks = before.frame_objects().any(|old| {
        after.frame_objects().any(|new| new.index == old.index && (new.size < old.size || new.align < old.align))
    });
    !shrinks
        && stack_sizes[0].zip(stack_sizes[1]).is_none_or(|(old, new)| old <= new)
        && ["mode", "argumentInfo", "highBitsOf32BitAddress"]
            .into_iter()
            .all(|key| agree(infos.map(|info| info.get(key))))
}

fn agree(values: [Option<&Yaml>; 2]) -> bool {
    match values {
        [Some(Yaml::Map(entries)), Some(other)] => {
            entries.iter().all(|(key, value)| agree([Some(value), other.get(key)]))
        }
        [Some(before), Some(after)] => before == after,
        _ => true,
    }
}
