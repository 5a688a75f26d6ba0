//! Straight-line functions of any length, in SSA form.

/// A function of about this many instructions. With `combined`, its DPP moves are folded into their uses.
pub fn function(instructions: usize, combined: bool) -> String {
    const STAGE_INSTRUCTIONS: usize = 5;
    let stages = instructions / STAGE_INSTRUCTIONS;
    let stage = |stage: usize| {
        let [input, moved, sum, product, shifted, output] = std::array::from_fn(|n| STAGE_INSTRUCTIONS * stage + n);
        let shuffle = "273, 15, 15, 1, implicit $exec";
        let addition = match combined {
            true => format!("%{sum}:vgpr_32 = V_ADD_U32_dpp %{input}, %{input}, %odd, {shuffle}"),
            false => format!(
                "%{moved}:vgpr_32 = V_MOV_B32_dpp %{input}, %{input}, {shuffle}\n    \
                 %{sum}:vgpr_32 = V_ADD_U32_e32 killed %{moved}, %odd, implicit $exec"
            ),
        };
        format!(
            "    {addition}\n    \
             %{product}:vgpr_32 = V_MUL_LO_U32_e64 %{sum}, %odd, implicit $exec\n    \
             %{shifted}:vgpr_32 = V_LSHRREV_B32_e32 {}, %{product}, implicit $exec\n    \
             %{output}:vgpr_32 = V_XOR_B32_e32 killed %{shifted}, %{input}, implicit $exec\n",
            1 + stage % 31
        )
    };
    format!(
        "name: straight\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0\n    \
         %odd:vgpr_32 = V_OR_B32_e32 1, $vgpr1, implicit $exec\n{}    \
         $vgpr0 = COPY %{}\n    SI_RETURN implicit $vgpr0\n",
        (0..stages).map(stage).collect::<String>(),
        STAGE_INSTRUCTIONS * stages
    )
}
