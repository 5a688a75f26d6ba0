//! Counted loops, each of one kind of instruction.
//!
//! Every result feeds a later instruction or the return, so none is dead. Floats converge and never become denormal.

use std::error::Error;

use wavecheck::isa::PhysReg;
use wavecheck::isa::ir::IrModule;
use wavecheck::isa::mir::Module;
use wavecheck::sim::{Context, Environment, LaneMask, Launch, Mode, Outcome, Program, RegisterValue, RunOptions, Wave};

/// How often a body is repeated in the loop, so that the three instructions that count weigh little.
pub const REPEATS: usize = 16;
pub const ITERATIONS: u32 = 128;
pub const PARTIAL_EXEC: LaneMask = LaneMask(0x5f3c_e1b7_9a6d_c4eb);
pub const VCC: LaneMask = LaneMask(0x0f0f_3333_00ff_5555);

/// What `$vgpr{register}` holds on entry.
pub fn initial_value(register: usize, lane: usize) -> u32 {
    let (lane, fraction) = (lane as u32, lane as f32 / 256.0);
    match register {
        0..=3 => (lane + 64 * register as u32).wrapping_mul(0x9e37_79b9) | 1,
        4..=6 => (0.5 + fraction).to_bits(),
        // Two halves from 0.5 up.
        7..=9 => (0x3800 + lane) * 0x1_0001,
        // The high dword of a double from 0.5 up.
        11 | 13 => 0x3fe0_0000 + (lane << 12),
        // Byte offsets: of every fourth dword, of neighbouring dwords, and of a page for each lane.
        10 => 16 * lane,
        14 => 4 * lane,
        15 => lane * 37 % 64 * 4096 + 4 * lane,
        _ => lane,
    }
}

pub struct Loop {
    pub name: &'static str,
    pub(crate) cpu: &'static str,
    /// Lines of MIR. `{n}` counts the repeats, `{offset}` is 256 bytes for each, and `{next}` and `{after}` are block
    /// numbers. `vN` stands for `$vgprN`, and vector instructions get their implicit use of EXEC.
    pub(crate) body: &'static str,
}

/// What the floor runs.
pub const MIXED: Loop = Loop {
    name: "mixed",
    cpu: "gfx900",
    body: "v0 = V_MUL_LO_U32_e64 v0, v1
           v4 = V_FMA_F32_e64 0, v4, 0, v5, 0, v6, 0, 0
           v2 = V_ADD_U32_e32 v2, v3
           v3 = V_CNDMASK_B32_e32 v0, v2, implicit $vcc",
};

pub const LOOPS: [Loop; 21] = [
    MIXED,
    Loop { name: "wave32-mixed", cpu: "gfx1030", ..MIXED },
    Loop {
        name: "wave32-dual",
        cpu: "gfx1100",
        body: "v4, v1 = V_DUAL_MUL_F32_e32_X_ADD_U32_e32_gfx11 v4, v5, v2, v3
               v4, v3 = V_DUAL_ADD_F32_e32_X_AND_B32_e32_gfx11 v4, v6, v1, v0",
    },
    Loop {
        name: "wave32-permlane",
        cpu: "gfx1100",
        body: "v0 = V_PERMLANEX16_B32_e64 0, v2, 0, $sgpr2, 0, $sgpr3, v0, 0
               v2 = V_ADD_U32_dpp v2, v0, v1, 353, 15, 15, 0",
    },
    Loop {
        name: "matrix-mfma",
        cpu: "gfx942",
        body: "v0_vgpr1_vgpr2_vgpr3 = V_MFMA_F32_16X16X16F16_vgprcd_e64 v8_vgpr9, v8_vgpr9, 0, 0, 0, 0",
    },
    Loop {
        name: "matrix-wmma",
        cpu: "gfx1201",
        body: "v0_vgpr1_vgpr2_vgpr3 = V_WMMA_F16_16X16X16_F16_w32_threeaddr 8, v6_vgpr7_vgpr8_vgpr9, 8, v6_vgpr7_vgpr8_vgpr9, 8, 0, 0, 0",
    },
    Loop {
        name: "integer",
        cpu: "gfx900",
        body: "v0 = V_ADD_U32_e32 v0, v1
               v2 = V_XOR_B32_e32 v2, v0
               v3 = V_LSHRREV_B32_e32 v1, v2
               v0 = V_MAD_U32_U24_e64 v3, v1, v0, 0
               v2 = V_MIN_I32_e32 v2, v0
               v3 = V_BFE_U32_e64 v2, 3, 17
               v0 = V_LSHL_ADD_U32_e64 v3, 2, v0
               v2 = V_MUL_LO_U32_e64 v0, v1",
    },
    Loop {
        name: "f32",
        cpu: "gfx900",
        body: "v4 = V_MUL_F32_e32 v4, v5
               v4 = V_ADD_F32_e32 v4, v6
               v4 = V_FMA_F32_e64 0, v4, 1, v5, 2, v6, 0, 0
               v4 = V_MAX_F32_e32 v4, v5
               v4 = V_SUB_F32_e64 2, v4, 1, v6, 0, 0",
    },
    Loop {
        name: "f16",
        cpu: "gfx900",
        body: "v7 = V_MUL_F16_e32 v7, v8
               v7 = V_ADD_F16_e32 v7, v9
               v7 = V_FMA_F16_gfx9_e64 0, v7, 0, v8, 0, v9, 0, 0, 0
               v7 = V_MAX_F16_e32 v7, v8",
    },
    Loop {
        name: "f64",
        cpu: "gfx900",
        body: "v10_vgpr11 = V_MUL_F64_e64 0, v10_vgpr11, 0, v12_vgpr13, 0, 0
               v10_vgpr11 = V_ADD_F64_e64 0, v10_vgpr11, 0, v12_vgpr13, 0, 0
               v10_vgpr11 = V_FMA_F64_e64 0, v10_vgpr11, 0, v12_vgpr13, 0, v12_vgpr13, 0, 0
               v10_vgpr11 = V_MAX_F64_e64 0, v10_vgpr11, 0, v12_vgpr13, 0, 0",
    },
    Loop {
        name: "dpp",
        cpu: "gfx900",
        body: "v0 = V_ADD_U32_dpp v0, v2, v1, 273, 15, 15, 1
               v2 = V_MOV_B32_dpp v2, v0, 177, 15, 15, 0
               v0 = V_XOR_B32_dpp v0, v2, v1, 322, 10, 15, 0
               v2 = V_MAX_U32_dpp v2, v0, v1, 320, 15, 15, 0",
    },
    Loop {
        name: "sdwa",
        cpu: "gfx900",
        body: "v0 = V_ADD_U32_sdwa 0, v2, 0, v1, 0, 6, 0, 1, 5
               v2 = V_XOR_B32_sdwa 0, v0, 0, v1, 0, 5, 0, 4, 6
               v0 = V_MUL_U32_U24_sdwa 0, v2, 0, v1, 0, 6, 0, 5, 0
               v2 = V_MOV_B32_sdwa 0, v0, 0, 6, 0, 2",
    },
    Loop {
        name: "compare-carry",
        cpu: "gfx900",
        body: "v0 = V_ADD_CO_U32_e32 v0, v1, implicit-def $vcc
               v2 = V_ADDC_U32_e32 v2, v3, implicit-def $vcc, implicit $vcc
               V_CMP_LT_U32_e32 v0, v2, implicit-def $vcc
               v3 = V_CNDMASK_B32_e32 v0, v2, implicit $vcc
               $sgpr6_sgpr7 = V_CMP_GT_F32_e64 0, v4, 0, v5, 0
               v4 = V_CNDMASK_B32_e64 0, v5, 0, v6, $sgpr6_sgpr7",
    },
    Loop {
        name: "generic",
        cpu: "gfx900",
        body: "%a{n}:_(s32) = COPY v0
               %b{n}:_(s32) = COPY v1
               %sum{n}:_(s32) = G_ADD %a{n}, %b{n}
               %product{n}:_(s32) = G_MUL %sum{n}, %b{n}
               %less{n}:_(s1) = G_ICMP intpred(ult), %product{n}(s32), %a{n}
               %chosen{n}:_(s32) = G_SELECT %less{n}(s1), %sum{n}, %product{n}
               %mixed{n}:_(s32) = G_XOR %chosen{n}, %b{n}
               %most{n}:_(s32) = G_SMAX %mixed{n}, %sum{n}
               v0 = COPY %most{n}",
    },
    Loop {
        name: "divergent",
        cpu: "gfx900",
        body: "V_CMP_LT_U32_e32 v0, v2, implicit-def $vcc
               $sgpr6_sgpr7 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, implicit-def $scc, implicit $exec
               S_CBRANCH_EXECZ %bb.{after}, implicit $exec
               bb.{next}:
               v0 = V_MUL_LO_U32_e64 v0, v1
               v0 = V_ADD_U32_e32 v0, v3
               bb.{after}:
               $exec = S_OR_B64 $exec, $sgpr6_sgpr7, implicit-def $scc
               v2 = V_ADD_U32_e32 v2, v1",
    },
    Loop {
        name: "load-coalesced",
        cpu: "gfx900",
        body: "v3 = GLOBAL_LOAD_DWORD_SADDR $sgpr2_sgpr3, v14, {offset}, 0, implicit $exec :: (load (s32), addrspace 1)",
    },
    Loop {
        name: "store-coalesced",
        cpu: "gfx900",
        body: "GLOBAL_STORE_DWORD_SADDR v14, v0, $sgpr2_sgpr3, {offset}, 0, implicit $exec :: (store (s32), addrspace 1)",
    },
    Loop {
        name: "load-strided",
        cpu: "gfx900",
        body: "v3 = GLOBAL_LOAD_DWORD_SADDR $sgpr2_sgpr3, v10, 0, 0, implicit $exec :: (load (s32), addrspace 1)",
    },
    Loop {
        name: "store-strided",
        cpu: "gfx900",
        body: "GLOBAL_STORE_DWORD_SADDR v10, v0, $sgpr2_sgpr3, 0, 0, implicit $exec :: (store (s32), addrspace 1)",
    },
    Loop {
        name: "load-scattered",
        cpu: "gfx900",
        body: "v3 = GLOBAL_LOAD_DWORD_SADDR $sgpr2_sgpr3, v15, 0, 0, implicit $exec :: (load (s32), addrspace 1)",
    },
    Loop {
        name: "store-scattered",
        cpu: "gfx900",
        body: "GLOBAL_STORE_DWORD_SADDR v15, v0, $sgpr2_sgpr3, 0, 0, implicit $exec :: (store (s32), addrspace 1)",
    },
];

impl Loop {
    fn mir(&self) -> String {
        let repeat = |n: usize| {
            let numbers = [("{n}", n), ("{offset}", 256 * n), ("{next}", 2 * n + 2), ("{after}", 2 * n + 3)];
            let body = numbers.iter().fold(self.body.to_owned(), |body, (key, to)| body.replace(key, &to.to_string()));
            body.lines().map(expand).collect::<String>()
        };
        let body: String = (0..REPEATS).map(repeat).collect();
        let returned: Vec<_> = (0..16).map(|register| format!("implicit $vgpr{register}")).collect();
        format!(
            "name: loop\nbody: |\n  bb.0:\n    $sgpr0 = S_MOV_B32 {ITERATIONS}\n  bb.1:\n{body}    \
             $sgpr0 = S_ADD_I32 $sgpr0, -1, implicit-def dead $scc\n    \
             S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc\n    \
             S_CBRANCH_SCC0 %bb.1, implicit $scc\n  \
             bb.{}:\n    SI_RETURN implicit $vcc, {}\n",
            2 * REPEATS + 2,
            returned.join(", ")
        )
    }

    /// Lowers the loop, and hands over a function that runs it.
    pub fn with_runner<T>(
        &self,
        exec: LaneMask,
        mode: Mode,
        user: impl FnOnce(&mut dyn FnMut() -> Outcome) -> T,
    ) -> Result<T, Box<dyn Error>> {
        let (module, ir) = (self.mir().parse::<Module>()?, IrModule::default());
        let function = &module.functions[0];
        let environment = Environment::new(Context::new(self.cpu.parse()?, &ir), &[function]);
        let program = Program::lower(function, &environment)?;
        let launch = launch(exec);
        let (start, mut wave, mut options) = (environment.start(&launch), Wave::default(), RunOptions::default());
        options.mode = mode;
        Ok(user(&mut || wave.run(&program, &start, &options)))
    }
}

fn expand(line: &str) -> String {
    let line = line.trim();
    if line.starts_with("bb.") {
        return format!("  {line}\n");
    }
    let is_register = |word: &str| word.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let spell = |word: &str| if is_register(word) { word.replacen('v', "$vgpr", 1) } else { word.to_owned() };
    let words: Vec<_> = line.split(' ').map(spell).collect();
    let is_vector = words.iter().any(|word| word.starts_with("V_"));
    format!("    {}{}\n", words.join(" "), if is_vector { ", implicit $exec" } else { "" })
}

fn launch(exec: LaneMask) -> Launch {
    let mut launch = Launch::default();
    launch.exec = Some(exec);
    for register in 0..16 {
        let lanes = std::array::from_fn(|lane| initial_value(register.into(), lane));
        launch.registers.insert(PhysReg::vgpr(register).first(), RegisterValue::Lanes(Box::new(lanes)));
    }
    for (name, value) in [("vcc", VCC.0), ("sgpr2_sgpr3", 0x1234_0000_0000)] {
        let units = PhysReg::from_name(name).into_iter().flat_map(PhysReg::units);
        launch.registers.extend(units.zip([value as u32, (value >> 32) as u32].map(RegisterValue::Uniform)));
    }
    launch
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::floor;

    #[test]
    fn every_loop_runs_to_its_end() {
        let singles = crate::instructions::groups().into_iter().flat_map(|(_, loops)| loops);
        for case in LOOPS.into_iter().chain(singles) {
            let outcome = case.with_runner(PARTIAL_EXEC, Mode::Tracked, |run| run()).expect(case.name);
            assert_eq!(outcome.fault(), None, "{}", case.name);
            assert!(outcome.steps() > REPEATS as u64 * u64::from(ITERATIONS), "{}", case.name);
        }
    }

    #[test]
    fn the_floor_computes_what_the_interpreter_does() {
        let outcome = MIXED.with_runner(PARTIAL_EXEC, Mode::Fast, |run| run()).unwrap();
        let returned = outcome.events().flat_map(|event| event.operands()).map(|operand| operand.dwords()[0].values);
        assert_eq!(returned.skip(1).collect::<Vec<_>>(), floor::run(ITERATIONS, PARTIAL_EXEC, VCC).1);
    }
}
