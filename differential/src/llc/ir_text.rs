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
