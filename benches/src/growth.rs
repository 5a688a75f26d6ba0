//! Checks that come in any size, to show how time grows with each thing that can be large.

use std::error::Error;

use wavecheck::isa::Target;
use wavecheck::isa::ir::IrModule;
use wavecheck::isa::mir::Module;
use wavecheck::{Checker, State, Verdict};

use crate::straight;

const TRIALS: u32 = 20;

pub struct Dimension {
    pub name: &'static str,
    /// The smaller of the two sizes that are timed. The other is ten times that.
    pub size: usize,
    /// Gives the text of a module at a size, before a pass or after it.
    module: fn(usize, bool) -> String,
    state: fn(usize) -> String,
}

pub const DIMENSIONS: [Dimension; 5] = [
    Dimension { name: "instructions", size: 10_000, module: straight::function, state: no_state },
    Dimension { name: "functions", size: 100, module: |count, after| callers(count, count, after), state: no_state },
    Dimension { name: "globals", size: 1_000, module: |count, after| callers(10, count, after), state: no_state },
    Dimension { name: "state", size: 1 << 20, module: |_, after| stores(1, after), state: buffer },
    Dimension { name: "stores", size: 100, module: stores, state: no_state },
];

impl Dimension {
    /// Gives the work: to read both versions and the state, and to compare every function.
    pub fn at(&self, size: usize) -> impl Fn() -> Result<(), Box<dyn Error>> + use<> {
        let (texts, state) = ([false, true].map(|after| (self.module)(size, after)), (self.state)(size));
        move || {
            let (before, after) = (texts[0].parse::<Module>()?, texts[1].parse::<Module>()?);
            let (ir, mut checker) =
                (IrModule::parse(before.ir.as_deref().unwrap_or_default()), Checker::new(Target::GFX900));
            (checker.trials, checker.input) = (Some(TRIALS), Some(State::from_json(&state)?));
            for (first, second) in before.functions.iter().zip(&after.functions) {
                let comparison = checker.compare(first, second, &ir, &before.functions);
                if !matches!(comparison.verdict, Verdict::Preserved) || comparison.valid_trials < TRIALS {
                    return Err(format!("a check that stops early is not worth timing: {comparison:?}").into());
                }
            }
            Ok(())
        }
    }
}

fn no_state(_: usize) -> String {
    "{}".to_owned()
}

fn buffer(bytes: usize) -> String {
    format!(r#"{{ "buffers": {{ "data": "{}" }} }}"#, "5a".repeat(bytes))
}

/// An instruction that doubles `$vgpr2`, in one way or the other.
fn doubling(after: bool) -> &'static str {
    match after {
        false => "$vgpr2 = V_ADD_U32_e32 $vgpr2, $vgpr2, implicit $exec",
        true => "$vgpr2 = V_LSHLREV_B32_e32 1, $vgpr2, implicit $exec",
    }
}

/// Each function but the first loads a global, and calls the first.
fn callers(functions: usize, globals: usize, after: bool) -> String {
    let global =
        |number| format!("  @table{number} = addrspace(1) global [4 x i32] [i32 {number}, i32 1, i32 2, i32 3]\n");
    let definition = |number| format!("  define void @f{number}() {{ ret void }}\n");
    let function = |number: usize| {
        let call = format!(
            "%table:_(p1) = G_GLOBAL_VALUE @table{number}\n    \
             %entry:_(s32) = G_LOAD %table :: (load (s32), addrspace 1)\n    \
             $vgpr3 = COPY %entry\n    \
             $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, @f0, csr_amdgpu, implicit $vgpr2, implicit-def $vgpr2"
        );
        let call = if number == 0 { "$vgpr2 = V_XOR_B32_e32 $vgpr2, $vgpr3, implicit $exec" } else { &call };
        format!(
            "---\nname: f{number}\nbody: |\n  bb.0:\n    {}\n    {call}\n    SI_RETURN implicit $vgpr2\n...\n",
            doubling(after)
        )
    };
    let module: String = (0..globals).map(global).chain((0..functions).map(definition)).collect();
    format!("--- |\n{module}...\n{}", (0..functions).map(function).collect::<String>())
}

/// In each store, every lane has a page of its own.
fn stores(count: usize, after: bool) -> String {
    let store = "    GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec :: (store (s32), addrspace 1)
    $vgpr0 = V_ADD_U32_e32 65536, $vgpr0, implicit $exec\n";
    format!(
        "name: stores\nbody: |\n  bb.0:\n    $vgpr0 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec
    $vgpr0 = V_MBCNT_HI_U32_B32_e64 -1, $vgpr0, implicit $exec
    $vgpr0 = V_LSHLREV_B32_e32 10, $vgpr0, implicit $exec
    $vgpr1 = V_MOV_B32_e32 1, implicit $exec\n    {}\n{}    SI_RETURN\n",
        doubling(after),
        store.repeat(count)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_check_runs_all_its_trials() {
        for dimension in &DIMENSIONS {
            assert_eq!(dimension.at(10)().map_err(|error| error.to_string()), Ok(()), "{}", dimension.name);
        }
    }
}
