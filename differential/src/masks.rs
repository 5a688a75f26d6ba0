//! How the text of MIR spells what depends on the size of the wave.

use wavecheck_isa::{PhysReg, Target, WaveSize};

#[derive(Clone, Copy)]
pub(crate) struct Masks {
    /// The width in the names of scalar opcodes.
    pub bits: u32,
    pub class: &'static str,
    pub exec: PhysReg,
    pub vcc: PhysReg,
}

impl Masks {
    pub fn of(target: Target) -> Self {
        let wave = target.wave();
        let class = match wave {
            WaveSize::Wave32 => "sreg_32_xm0_xexec",
            WaveSize::Wave64 => "sreg_64_xexec",
        };
        Self { bits: wave.lanes(), class, exec: PhysReg::EXEC.mask_part(wave), vcc: PhysReg::VCC.mask_part(wave) }
    }
}
