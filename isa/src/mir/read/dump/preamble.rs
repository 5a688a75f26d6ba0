//! The lines of a dump before the first block, as the keys of a MIR header.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::mir::error::{Fault, Parsed};
use crate::mir::read::document::lines;
use crate::mir::{VReg, VirtualInfo, Yaml};

const PROPERTIES: [(&str, &str); 5] = [
    ("Legalized", "legalized"),
    ("RegBankSelected", "regBankSelected"),
    ("Selected", "selected"),
    ("FailedISel", "failedISel"),
    ("TracksLiveness", "tracksRegLiveness"),
];

fn scalar(value: impl ToString) -> Yaml {
    Yaml::Scalar(value.to_string())
}

pub(super) fn header(
    file: &str,
    range: Range<usize>,
    properties: &str,
    registers: &BTreeMap<VReg, VirtualInfo>,
) -> Parsed<Yaml> {
    let mut header = Yaml::default();
    let has = |property| properties.split(',').any(|listed| listed.trim() == property);
    for (property, key) in PROPERTIES {
        header.set(key, scalar(has(property)));
    }
    // An older llc refuses the key.
    if has("FailedRegAlloc") {
        header.set("failedRegAlloc", scalar(true));
    }
    let (mut fixed, mut stack, mut live_ins) = (Vec::new(), Vec::new(), Vec::new());
    // Operands number the fixed objects from the lowest index, which is listed first.
    let mut lowest_index = 0;
    for (offset, line) in lines(file, range) {
        if let Some(object) = line.trim().strip_prefix("fi#") {
            let unreadable = || Fault::new(offset, "expected a frame object such as `fi#0: size=4, align=4`");
            let (index, description) = object.split_once(':').ok_or_else(unreadable)?;
            let index = i64::from(index.parse::<i32>().map_err(|_| unreadable())?);
            lowest_index = lowest_index.min(index);
            if !description.ends_with("dead") {
                let (list, id) = if index < 0 { (&mut fixed, index - lowest_index) } else { (&mut stack, index) };
                list.push(frame_object(id, description).ok_or_else(unreadable)?);
            }
        } else if let Some(list) = line.trim().strip_prefix("Function Live Ins:") {
            live_ins.extend(list.split(',').map(|entry| live_in(entry.trim(), registers)));
        }
    }
    for (key, items) in [("liveins", live_ins), ("fixedStack", fixed), ("stack", stack)] {
        header.set(key, Yaml::List(items));
    }
    Ok(header)
}

/// Reads a description such as `id=1 size=4, align=4, at location [SP+8]`.
fn frame_object(id: i64, description: &str) -> Option<Yaml> {
    let field = |prefix| description.split([' ', ',', ']']).find_map(|word| word.strip_prefix(prefix));
    let number = |prefix| field(prefix)?.parse::<i64>().ok();
    let mut object = Yaml::default();
    object.set("id", scalar(id));
    object.set("offset", scalar(number("[SP").unwrap_or(0)));
    match (description.contains("variable sized"), description.contains("fixed")) {
        (false, _) => object.set("size", scalar(number("size=")?)),
        (true, true) => object.set("size", scalar(0)),
        (true, false) => object.set("type", scalar("variable-sized")),
    }
    object.set("alignment", scalar(number("align=")?));
    let stack_id = match number("id=") {
        None => "default",
        Some(1) => "sgpr-spill",
        Some(_) => "noalloc",
    };
    object.set("stack-id", scalar(stack_id));
    Some(object)
}

/// A virtual register that the body no longer names has no known class, so llc would refuse it.
fn live_in(entry: &str, registers: &BTreeMap<VReg, VirtualInfo>) -> Yaml {
    let (physical, copy) = entry.split_once(" in %").unwrap_or((entry, ""));
    let mut live_in = Yaml::default();
    live_in.set("reg", scalar(physical));
    if copy.parse().is_ok_and(|number| registers.contains_key(&VReg(number))) {
        live_in.set("virtual-reg", scalar(format!("%{copy}")));
    }
    live_in
}
