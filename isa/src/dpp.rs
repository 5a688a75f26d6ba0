//! Data-parallel primitives: which lane each lane reads, and which lanes are written.

use crate::target::Features;

/// A valid `dpp_ctrl` immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DppControl(u16);

impl DppControl {
    pub fn new(immediate: i64) -> Option<Self> {
        let valid = matches!(immediate,
            0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x130 | 0x134 | 0x138 | 0x13c | 0x140..=0x143
            | 0x150..=0x16f);
        valid.then_some(Self(immediate as u16))
    }

    /// Every control, in numerical order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..0x170).filter_map(Self::new)
    }

    pub fn immediate(self) -> i64 {
        self.0.into()
    }

    /// Whether this is `row_newbcast` or a later control, which no processor before gfx90a has.
    pub fn needs_gfx90a(self) -> bool {
        self.0 >= 0x150
    }

    #[doc(hidden)]
    pub fn requires(self) -> Features {
        match self.0 {
            0x130..=0x13c | 0x142 | 0x143 => Features::WAVE_DPP,
            0x150..=0x15f => Features::ROW_SHARE,
            0x160.. => Features::ROW_XMASK,
            _ => Features::empty(),
        }
    }

    /// Whether this is `row_bcast`, on whose lanes without a source the manuals disagree.
    pub fn is_row_broadcast(self) -> bool {
        matches!(self.0, 0x142 | 0x143)
    }

    /// The lane that `lane` reads, if there is one.
    pub fn source(self, lane: u32) -> Option<u32> {
        let control = u32::from(self.0);
        let (row, within, count) = (lane & !15, lane & 15, control & 15);
        match control {
            0..=0xff => Some((lane & !3) + (control >> (2 * (lane & 3)) & 3)),
            0x101..=0x10f => (within + count < 16).then_some(lane + count),
            0x111..=0x11f => within.checked_sub(count).map(|within| row + within),
            0x121..=0x12f => Some(row + (within.wrapping_sub(count) & 15)),
            0x130 => (lane < 63).then_some(lane + 1),
            0x134 => Some((lane + 1) & 63),
            0x138 => lane.checked_sub(1),
            0x13c => Some(lane.wrapping_sub(1) & 63),
            0x140 => Some(lane ^ 15),
            0x141 => Some(lane ^ 7),
            0x142 => row.checked_sub(1),
            0x143 => (lane >= 32).then_some(31),
            0x150..=0x15f => Some(row + count),
            _ => Some(lane ^ count),
        }
    }
}

/// As the assembler spells it.
impl std::fmt::Display for DppControl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (control, count) = (self.0, self.0 & 15);
        match control {
            0..=0xff => {
                let [a, b, c, d] = [0, 2, 4, 6].map(|shift| control >> shift & 3);
                write!(f, "quad_perm:[{a},{b},{c},{d}]")
            }
            0x101..=0x10f => write!(f, "row_shl:{count}"),
            0x111..=0x11f => write!(f, "row_shr:{count}"),
            0x121..=0x12f => write!(f, "row_ror:{count}"),
            0x130 => f.write_str("wave_shl:1"),
            0x134 => f.write_str("wave_rol:1"),
            0x138 => f.write_str("wave_shr:1"),
            0x13c => f.write_str("wave_ror:1"),
            0x140 => f.write_str("row_mirror"),
            0x141 => f.write_str("row_half_mirror"),
            0x142 => f.write_str("row_bcast:15"),
            0x143 => f.write_str("row_bcast:31"),
            0x150..=0x15f => write!(f, "row_newbcast:{count}"),
            _ => write!(f, "row_xmask:{count}"),
        }
    }
}

/// One bit for each lane that the row mask and the bank mask both let through.
pub fn enabled_lanes(row_mask: i64, bank_mask: i64) -> u64 {
    (0..64).filter(|lane| row_mask >> (lane >> 4) & bank_mask >> (lane >> 2 & 3) & 1 != 0).map(|lane| 1 << lane).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_as_in_assembly() {
        let spelled = [177, 273, 322].map(|control| DppControl::new(control).unwrap().to_string());
        assert_eq!(spelled, ["quad_perm:[1,0,3,2]", "row_shr:1", "row_bcast:15"]);
    }

    #[test]
    fn each_kind_of_control_reads_the_documented_lane() {
        for (control, lane, source) in [
            (0b00_01_10_11, 4, Some(7)),
            (0x103, 28, Some(31)),
            (0x103, 29, None),
            (0x112, 18, Some(16)),
            (0x112, 17, None),
            (0x121, 16, Some(31)),
            (0x130, 15, Some(16)),
            (0x130, 63, None),
            (0x134, 63, Some(0)),
            (0x138, 0, None),
            (0x13c, 0, Some(63)),
            (0x140, 33, Some(46)),
            (0x141, 9, Some(14)),
            (0x142, 40, Some(31)),
            (0x142, 15, None),
            (0x143, 60, Some(31)),
            (0x143, 31, None),
            (0x155, 50, Some(53)),
            (0x169, 19, Some(26)),
        ] {
            assert_eq!(DppControl::new(control).unwrap().source(lane), source, "{control:#x} in lane {lane}");
        }
        assert_eq!(DppControl::new(0x100), None);
    }

    #[test]
    fn rows_are_sixteen_lanes_and_banks_four() {
        assert_eq!(enabled_lanes(0b0010, 15), 0xffff_0000);
        assert_eq!(enabled_lanes(0b1001, 0b0100), 0x0f00_0000_0000_0f00);
    }
}
