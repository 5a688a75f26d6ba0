//! What the driver puts in memory before a launch.

use rustc_hash::FxHashMap;

use super::environment::Environment;
use crate::machine::lanes::LaneMask;
use crate::machine::launch::Launch;
use crate::machine::layout::{DISPATCH_PACKET, KERNARG, PRIVATE_APERTURE, QUEUE, SHARED_APERTURE};
use crate::machine::start::Start;

impl Environment<'_> {
    pub fn start<'a>(&self, launch: &'a Launch) -> Start<'a> {
        let wave_size = self.context.target.wave();
        let unstated = if self.is_kernel() { launch.occupied_lanes(wave_size) } else { LaneMask::ALL };
        let mut start = Start {
            launch,
            wave_size,
            exec: launch.exec.unwrap_or(unstated) & LaneMask::first(wave_size.lanes()),
            pages: FxHashMap::default(),
            junk: [launch.filler.junk().0; 2],
            own_stack: self.own_stack.clone(),
            is_kernel: self.is_kernel(),
            drops_lanes: self.convention.is_shader(),
        };
        self.symbols.initialize(|address, bytes| start.write(address, bytes));
        start.write_dwords(QUEUE + 0x40, [SHARED_APERTURE, PRIVATE_APERTURE]);
        self.describe_grid(&mut start);
        for (offset, bytes) in &launch.arguments {
            start.write(KERNARG.wrapping_add(*offset), bytes);
        }
        for (address, bytes) in &launch.memory {
            start.write(*address, bytes);
        }
        start
    }

    /// Fills in the dispatch packet and the hidden arguments.
    fn describe_grid(&self, start: &mut Start<'_>) {
        let (size, id) = (start.launch.workgroup_size, start.launch.workgroup_id);
        let groups = id.map(|id| id.saturating_add(2));
        let grid = [0, 1, 2].map(|axis| groups[axis].wrapping_mul(size[axis]));
        let packed_size = [size[0] & 0xffff | size[1] << 16, size[2] & 0xffff];
        let hidden = KERNARG + self.hidden_argument_offset();
        if self.sees_workgroup() {
            start.write_dwords(DISPATCH_PACKET, [3 << 16, packed_size[0], packed_size[1], grid[0], grid[1], grid[2]]);
            start.write(hidden, &[0; 256]);
            if self.context.ir.code_object_version.is_none_or(|version| version >= 5) {
                start.write_dwords(hidden, groups.into_iter().chain(packed_size));
                start.write_dwords(hidden + 64, [3]);
            }
            if self.first_argument_offset() > 0 {
                start.write_dwords(KERNARG, [groups, grid, size].concat());
            }
        }
        start.write_dwords(hidden + 192, [PRIVATE_APERTURE, SHARED_APERTURE, QUEUE as u32, (QUEUE >> 32) as u32]);
    }
}
