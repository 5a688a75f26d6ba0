//! Data-parallel primitives: which lane each lane reads, and which lanes are written.

use crate::target::Features;

/// A valid `dpp_ctrl` immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DppControl(u16);

/// What a control does. The number is a count of lanes, unless it says otherwise.
#[derive(Clone, Copy)]
enum Pattern {
    /// Two bits for each lane of a quad.
    QuadPerm(u32),
    RowShl(u32),
    RowShr(u32),
    RowRor(u32),
    WaveShl,
    WaveRol,
    WaveShr,
    WaveRor,
    RowMirror,
    RowHalfMirror,
    RowBcast15,
    RowBcast31,
    /// The lane of its row that each reads.
    RowShare(u32),
    RowXmask(u32),
}

impl Pattern {
    fn of(immediate: i64) -> Option<Self> {
        let count = immediate as u32 & 15;
        Some(match immediate {
            0..=0xff => Self::QuadPerm(immediate as u32),
            0x101..=0x10f => Self::RowShl(count),
            0x111..=0x11f => Self::RowShr(count),
            0x121..=0x12f => Self::RowRor(count),
            0x130 => Self::WaveShl,
            0x134 => Self::WaveRol,
            0x138 => Self::WaveShr,
            0x13c => Self::WaveRor,
            0x140 => Self::RowMirror,
            0x141 => Self::RowHalfMirror,
            0x142 => Self::RowBcast15,
            0x143 => Self::RowBcast31,
            0x150..=0x15f => Self::RowShare(count),
            0x160..=0x16f => Self::RowXmask(count),
            _ => return None,
        })
    }
}

impl DppControl {
    pub fn new(immediate: i64) -> Option<Self> {
        Pattern::of(immediate).map(|_| Self(immediate as u16))
    }

    fn pattern(self) -> Pattern {
        Pattern::of(self.immediate()).expect("`new` accepts only what has a pattern")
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
        matches!(self.pattern(), Pattern::RowShare(_) | Pattern::RowXmask(_))
    }

    #[doc(hidden)]
    pub fn requires(self) -> Features {
        use Pattern::*;
        match self.pattern() {
            WaveShl | WaveRol | WaveShr | WaveRor | RowBcast15 | RowBcast31 => Features::WAVE_DPP,
            RowShare(_) => Features::ROW_SHARE,
            RowXmask(_) => Features::ROW_XMASK,
            _ => Features::empty(),
        }
    }

    /// Whether this is `row_bcast`, on whose lanes without a source the manuals disagree.
    pub fn is_row_broadcast(self) -> bool {
        matches!(self.pattern(), Pattern::RowBcast15 | Pattern::RowBcast31)
    }

    /// The lane that `lane` reads, if there is one.
    pub fn source(self, lane: u32) -> Option<u32> {
        let (row, within) = (lane & !15, lane & 15);
        match self.pattern() {
            Pattern::QuadPerm(picks) => Some((lane & !3) + (picks >> (2 * (lane & 3)) & 3)),
            Pattern::RowShl(count) => (within + count < 16).then_some(lane + count),
            Pattern::RowShr(count) => within.checked_sub(count).map(|within| row + within),
            Pattern::RowRor(count) => Some(row + (within.wrapping_sub(count) & 15)),
            Pattern::WaveShl => (lane < 63).then_some(lane + 1),
            Pattern::WaveRol => Some((lane + 1) & 63),
            Pattern::WaveShr => lane.checked_sub(1),
            Pattern::WaveRor => Some(lane.wrapping_sub(1) & 63),
            Pattern::RowMirror => Some(lane ^ 15),
            Pattern::RowHalfMirror => Some(lane ^ 7),
            Pattern::RowBcast15 => row.checked_sub(1),
            Pattern::RowBcast31 => (lane >= 32).then_some(31),
            Pattern::RowShare(count) => Some(row + count),
            Pattern::RowXmask(count) => Some(lane ^ count),
        }
    }
}

/// As the assembler spells it.
impl std::fmt::Display for DppControl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.pattern() {
            Pattern::QuadPerm(picks) => {
                let [a, b, c, d] = [0, 2, 4, 6].map(|shift| picks >> shift & 3);
                write!(f, "quad_perm:[{a},{b},{c},{d}]")
            }
            Pattern::RowShl(count) => write!(f, "row_shl:{count}"),
            Pattern::RowShr(count) => write!(f, "row_shr:{count}"),
            Pattern::RowRor(count) => write!(f, "row_ror:{count}"),
            Pattern::WaveShl => f.write_str("wave_shl:1"),
            Pattern::WaveRol => f.write_str("wave_rol:1"),
            Pattern::WaveShr => f.write_str("wave_shr:1"),
            Pattern::WaveRor => f.write_str("wave_ror:1"),
            Pattern::RowMirror => f.write_str("row_mirror"),
            Pattern::RowHalfMirror => f.write_str("row_half_mirror"),
            Pattern::RowBcast15 => f.write_str("row_bcast:15"),
            Pattern::RowBcast31 => f.write_str("row_bcast:31"),
            Pattern::RowShare(count) => write!(f, "row_newbcast:{count}"),
            Pattern::RowXmask(count) => write!(f, "row_xmask:{count}"),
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
