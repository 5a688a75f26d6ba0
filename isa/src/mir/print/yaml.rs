//! YAML, in the layout that llc uses.

use std::fmt::{self, Formatter, Write};

use crate::mir::Yaml;

/// One key of a block mapping, with its value.
pub(super) fn entry(f: &mut Formatter<'_>, indent: usize, key: &str, value: &Yaml) -> fmt::Result {
    write!(f, "{:indent$}", "")?;
    scalar(f, key)?;
    f.write_char(':')?;
    match value {
        // An empty mapping is printed as no value, which llc takes for a list too.
        Yaml::Map(entries) => {
            f.write_char('\n')?;
            entries.iter().try_for_each(|(key, value)| entry(f, indent + 2, key, value))
        }
        Yaml::List(items) if !items.is_empty() => {
            for item in items {
                write!(f, "\n{:indent$}  - ", "")?;
                flow(f, item)?;
            }
            f.write_char('\n')
        }
        _ => {
            f.write_char(' ')?;
            flow(f, value)?;
            f.write_char('\n')
        }
    }
}

fn flow(f: &mut Formatter<'_>, value: &Yaml) -> fmt::Result {
    match value {
        Yaml::Scalar(text) => scalar(f, text),
        Yaml::List(items) => {
            f.write_char('[')?;
            for (position, item) in items.iter().enumerate() {
                f.write_str(if position == 0 { "" } else { ", " })?;
                flow(f, item)?;
            }
            f.write_char(']')
        }
        Yaml::Map(entries) => {
            f.write_char('{')?;
            for (position, (key, value)) in entries.iter().enumerate() {
                f.write_str(if position == 0 { " " } else { ", " })?;
                scalar(f, key)?;
                f.write_str(": ")?;
                flow(f, value)?;
            }
            f.write_str(" }")
        }
    }
}

pub(super) fn scalar(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    let starts_plainly = text.strip_prefix('-').unwrap_or(text).starts_with(|c: char| c.is_alphanumeric() || c == '_');
    if starts_plainly && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)) {
        return f.write_str(text);
    }
    if !text.contains(char::is_control) {
        return write!(f, "'{}'", text.replace('\'', "''"));
    }
    f.write_char('"')?;
    for symbol in text.chars() {
        if symbol.is_control() || symbol == '"' || symbol == '\\' {
            write!(f, "\\x{:02x}", u32::from(symbol))?;
        } else {
            f.write_char(symbol)?;
        }
    }
    f.write_char('"')
}
