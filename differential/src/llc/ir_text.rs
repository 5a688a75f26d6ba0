//! What can be seen in the text of an IR module without reading it.

/// The names of the functions that an IR module gives a body, but for unnamed ones and those that need escapes.
pub fn defined_functions(ir: &str) -> impl Iterator<Item = &str> {
    ir.lines().filter_map(|line| {
        let (_, name) = line.trim_start().strip_prefix("define ")?.split_once('@')?;
        match name.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next().filter(|name| !name.contains('\\')),
            None => name.split('(').next().map(str::trim_end).filter(|name| name.parse::<u32>().is_err()),
        }
    })
}

/// Whether IR or MIR may call something other than an intrinsic or inline assembly.
pub(super) fn makes_calls(text: &str) -> bool {
    let is_call = |line: &str| line.contains("call ") && !line.contains("@llvm.") && !line.contains(" asm ");
    text.lines().any(|line| is_call(line) && !line.trim_start().starts_with(';') || line.contains("SI_CALL"))
}
