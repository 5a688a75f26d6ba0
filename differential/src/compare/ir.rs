//! Making LLVM IR ready to compare.

use wavecheck_isa::Switches;
use wavecheck_isa::ir::{Definition, IrModule, Setting, Translation, Untranslatable};

use super::checker::Checker;

impl Checker {
    /// `selected` is the version of the function that instruction selection sees, if that is another.
    #[doc(hidden)]
    pub fn translate(
        &self,
        definition: &Definition,
        module: &IrModule,
        selected: Option<&Definition>,
    ) -> Result<Translation, Untranslatable> {
        let triple = self.triple.as_deref().or(module.triple.as_deref());
        let mut switches = Switches::new(self.target, triple, &module.features(&definition.name, &self.features));
        switches.flat_scratch |= self.flat_scratch;
        definition.translate(Setting { module, target: self.target, dialect: self.dialect, triple, switches, selected })
    }
}
