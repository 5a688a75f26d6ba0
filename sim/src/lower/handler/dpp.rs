//! Moving a source between lanes by DPP.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::dpp::{DppControl, enabled_lanes};
use wavecheck_isa::valu::Field;

use crate::emit::{Mask, Value};
use crate::lower::fields::Fields;
use crate::lower::refusal::{Lowered, Obstacle};
use crate::machine::assumption::Assumption;
use crate::machine::lanes::LaneMask;

/// What DPP did to an instruction's source and lanes.
pub(super) struct Dpp<'a> {
    pub moved: Value<'a>,
    /// The lanes that get the result.
    written: Mask<'a>,
    /// The lanes whose source the manuals disagree on.
    disputed: Mask<'a>,
}

impl<'a> Dpp<'a> {
    /// `stored` is a register with its inactive lanes.
    pub fn new(at: &Decoded<'_>, stored: Value<'a>) -> Lowered<Self> {
        let (b, value) = (stored.builder(), at.immediate(Field::DppControl)?);
        let control = DppControl::new(value).ok_or(Obstacle::Immediate { field: Field::DppControl, value })?;
        if !b.target().tolerates(control.requires()) {
            return Err(Obstacle::LackedControl { control, target: b.target() });
        }
        let enabled = enabled_lanes(at.immediate(Field::RowMask)?, at.immediate(Field::BankMask)?);
        let sourceless: u64 = (0..64).filter(|&lane| control.source(lane).is_none()).map(|lane| 1 << lane).sum();
        let disputed = if control.is_row_broadcast() { sourceless & enabled } else { 0 };
        if disputed != 0 {
            b.assume(Assumption::RowBroadcast);
        }
        let (moved, has_source) = if at.is_set(Field::FetchInactive)? {
            let source = b.per_lane(|lane| control.source(lane).unwrap_or(lane));
            (stored.fetch(source), b.lanes(LaneMask(enabled & !sourceless)))
        } else {
            b.assume(Assumption::InactiveDppSource);
            stored.shuffle(|lane| control.source(lane).filter(|_| enabled >> lane & 1 != 0))
        };
        let disputed = b.lanes(LaneMask(disputed));
        let (moved, written) = match at.is_set(Field::BoundControl)? {
            false => (moved, has_source.undefined_in(disputed)),
            true => (has_source.lane_bit().select(moved, moved.literal(0)), b.lanes(LaneMask(enabled))),
        };
        Ok(Self { moved: moved.spoiled_if(disputed.lane_bit()), written, disputed })
    }

    pub fn merge(&self, result: Value<'a>, old: Value<'a>) -> Value<'a> {
        self.written.lane_bit().select(result, old)
    }

    /// The carries of an instruction, which are not known for the lanes that it does not write.
    pub fn carries(&self, computed: Mask<'a>) -> Mask<'a> {
        let b = self.moved.builder();
        b.assume(Assumption::UnwrittenCarry);
        computed.undefined_in((!self.written | self.disputed) & b.active())
    }
}
