//! The YAML around a function's body.

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use crate::mir::Yaml;

const MOST_KEYS: usize = 1024;

/// The line (from 1) and column (from 0) of an error, and its message.
pub(super) type YamlFault = (usize, usize, String);

fn fault(marker: &Marker, message: impl Into<String>) -> YamlFault {
    (marker.line(), marker.col(), message.into())
}

/// Reads one document. A missing value becomes an empty mapping.
pub(super) fn parse(text: &str) -> Result<Yaml, YamlFault> {
    // The collections that are still open, each with the key that awaits its value.
    let mut open: Vec<(Yaml, Option<(String, Marker)>)> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| fault(error.marker(), format!("invalid YAML: {}", error.info())))?;
        let value = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                if open.len() == Yaml::MAX_DEPTH {
                    let message = format!("the YAML nests deeper than the limit of {} levels", Yaml::MAX_DEPTH);
                    return Err(fault(&span.start, message));
                }
                let is_list = matches!(event, Event::SequenceStart(..));
                open.push((if is_list { Yaml::List(Vec::new()) } else { Yaml::default() }, None));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop().unwrap_or_default().0,
            Event::Scalar(text, ScalarStyle::Plain, ..) if matches!(&*text, "" | "~") => Yaml::default(),
            Event::Scalar(text, ..) => Yaml::Scalar(text.into_owned()),
            Event::Alias(_) => return Err(fault(&span.start, "MIR does not allow YAML aliases")),
            _ => continue,
        };
        match (open.last_mut(), value) {
            (Some((Yaml::List(items), _)), value) => items.push(value),
            (Some((Yaml::Map(entries), key @ Some(_))), value) => {
                key.take().map_or(Ok(()), |key| insert(entries, key, value))?;
            }
            (Some((_, key)), Yaml::Scalar(text)) => *key = Some((text, span.start)),
            (Some(_), _) => return Err(fault(&span.start, "a YAML key must be a word")),
            (None, value) => return Ok(value),
        }
    }
    Ok(Yaml::default())
}

/// Older tests of LLVM repeat a key with the same value, which does no harm.
fn insert(entries: &mut Vec<(String, Yaml)>, (key, place): (String, Marker), value: Yaml) -> Result<(), YamlFault> {
    if entries.len() == MOST_KEYS {
        return Err(fault(&place, format!("a mapping has more keys than the limit of {MOST_KEYS}")));
    }
    match entries.iter().find(|(known, _)| *known == key) {
        None => entries.push((key, value)),
        Some((_, known)) if *known == value => {}
        Some(_) if key == "name" => return Err(fault(&place, "a second `name:` needs a line of `---` before it")),
        Some(_) => return Err(fault(&place, format!("`{key}:` is given twice, with different values"))),
    }
    Ok(())
}
