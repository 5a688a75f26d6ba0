//! The parts of a header that bear on what the code does.

use wavecheck_isa::mir::{Function, Yaml};

const DENORMAL_FLAGS: [&str; 4] =
    ["fp32-input-denormals", "fp32-output-denormals", "fp64-fp16-input-denormals", "fp64-fp16-output-denormals"];
const OLDER_FLAGS: [&str; 2] = ["ieee", "dx10-clamp"];

/// Whether they agree. llc works out what its input leaves unsaid, so of most keys only what both state is compared.
pub(super) fn same_header(before: &Function, after: &Function) -> bool {
    let infos = [before, after].map(Function::machine_info);
    let stack_sizes = [before, after].map(|function| function.header.get("frameInfo")?.integer("stackSize"));
    let shrinks = before.frame_objects().any(|old| {
        after.frame_objects().any(|new| new.index == old.index && (new.size < old.size || new.align < old.align))
    });
    !shrinks
        && same_mode(infos)
        && stack_sizes[0].zip(stack_sizes[1]).is_none_or(|(old, new)| old <= new)
        && ["argumentInfo", "highBitsOf32BitAddress"].into_iter().all(|key| agree(infos.map(|info| info.get(key))))
}

/// A flag that is left out is on.
fn same_mode(infos: [&Yaml; 2]) -> bool {
    let flags = |key: &str| infos.map(|info| info.get("mode").and_then(|mode| mode.flag(key)));
    let is_same = |key: &&str| matches!(flags(key).map(|flag| flag.unwrap_or(true)), [true, true] | [false, false]);
    // gfx12 has neither of these, and llc prints both as off whatever it read.
    let may_be_absent = OLDER_FLAGS.iter().all(|key| flags(key) == [None, Some(false)]);
    DENORMAL_FLAGS.iter().all(is_same) && (may_be_absent || OLDER_FLAGS.iter().all(is_same))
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
