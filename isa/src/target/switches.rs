//! What the driver turns on or off, as far as code is compiled to count on it.

use super::features::Features;
use super::selected::Target;
use super::spelling::stated_in;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Switches {
    /// Registers may have error correction, under which a load into one half clears the other.
    pub sram_ecc: bool,
    /// A buffer access keeps the low bits of its address.
    pub unaligned_access: bool,
    /// Without one, a trap only ends the program.
    pub trap_handler: bool,
    pub flat_scratch: bool,
    /// Where the explicit arguments start in the kernarg segment. Without a known operating system, the grid comes first.
    pub first_argument_offset: u64,
}

impl Switches {
    /// `features` is a list such as `+xnack,-sramecc`.
    pub fn new(target: Target, triple: Option<&str>, features: &str) -> Self {
        let is_hsa = triple.map(|triple| triple.contains("amdhsa"));
        let is_known = |triple: &str| ["amdhsa", "amdpal", "mesa3d"].iter().any(|system| triple.contains(system));
        let stated = |name| stated_in(features, name);
        Self {
            sram_ecc: target.has(Features::SRAM_ECC) && stated("sramecc") != Some(false),
            unaligned_access: target.has(Features::GFX7_OPCODES)
                && stated("unaligned-access-mode").or(is_hsa).unwrap_or(false),
            trap_handler: is_hsa != Some(false) && stated("trap-handler") != Some(false),
            flat_scratch: target.has(Features::ARCHITECTED_SCRATCH) || stated("enable-flat-scratch") == Some(true),
            first_argument_offset: if triple.is_none_or(is_known) { 0 } else { 36 },
        }
    }
}
