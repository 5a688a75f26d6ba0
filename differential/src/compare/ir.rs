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
        let stated = module.function(&definition.name).and_then(|function| function.attributes.get("target-features"));
        let features = [stated.map_or("", String::as_str), &self.features].join(",");
        let flat_scratch = self.flat_scratch || Switches::new(self.target, triple, &features).flat_scratch;
        definition.translate(Setting {
            module,
            target: self.target,
            dialect: self.dialect,
            triple,
            flat_scratch,
            selected,
        })
    }
}
