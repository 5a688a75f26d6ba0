//! The names of C++ functions, as their authors wrote them.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

/// A short symbol can stand for a name of any length.
const MAX_NAME_BYTES: usize = 2000;

/// Such as `scan(float*)`. `None` if the symbol is not mangled.
pub fn demangled(symbol: &str) -> Option<String> {
    demangled_with(symbol, DemangleOptions::new().no_return_type())
}

/// The demangled name, or else the symbol as IR writes it.
pub fn readable(symbol: &str) -> String {
    demangled(symbol).unwrap_or_else(|| format!("@{symbol}"))
}

/// A user may leave out the parameters, and then the template's arguments and the namespace too.
pub fn is_meant_by(symbol: &str, wanted: &str) -> bool {
    if symbol == wanted {
        return true;
    }
    let Some(plain) = demangled_with(symbol, DemangleOptions::new().no_return_type().no_params()) else { return false };
    let qualified = plain.split('<').next().unwrap_or_default();
    let own = qualified.rsplit("::").next().unwrap_or_default();
    let whole = demangled(symbol).unwrap_or_default();
    [&whole, &plain, qualified, own].iter().any(|name| name.replace(' ', "") == wanted.replace(' ', ""))
}

fn demangled_with(symbol: &str, options: DemangleOptions) -> Option<String> {
    // Otherwise `f` would be the type `float`.
    let symbol = Symbol::new(Some(symbol).filter(|symbol| symbol.starts_with("_Z"))?).ok()?;
    let mut name = Bounded::default();
    symbol.structured_demangle(&mut name, &options).ok()?;
    Some(name.0)
}

#[derive(Default)]
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_NAME_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_goes_by_each_of_its_names() {
        let symbol = "_ZN4grid4blurIfEEvPT_i";
        assert_eq!([symbol, "f"].map(readable), ["grid::blur<float>(float*, int)", "@f"]);
        for wanted in [symbol, "grid::blur<float>(float *,int)", "grid::blur<float>", "grid::blur", "blur"] {
            assert!(is_meant_by(symbol, wanted), "{wanted}");
        }
        assert!(!is_meant_by(symbol, "blur<int>") && !is_meant_by(symbol, "grid") && !is_meant_by("f", "float"));
    }
}
