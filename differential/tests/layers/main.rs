//! Holds the source to the layers of `docs/architecture.md`.

mod imports;

use std::collections::BTreeSet;

use imports::{Crate, Segments};

/// The top-level modules of each crate, from the lowest layer to the highest.
const CRATES: [(&str, &[&str]); 3] = [
    (
        "isa",
        &[
            "dialect dpp field literal ordering predicate register target ty valu",
            "opcode",
            "mir",
            "analysis decode",
            "ir timing",
        ],
    ),
    ("sim", &["machine", "primitive", "micro", "emit", "abi semantics", "engine lower solver", "catalog program"]),
    (
        "differential",
        &[
            "caveat difference element failure hindrance masks state testing verdict",
            "changes inputs",
            "compare",
            "pass run",
            "fuzz llc",
            "cli",
        ],
    ),
];

fn layer(layers: &[&str], module: &[String]) -> usize {
    let Some(top) = module.first() else { return layers.len() };
    let position = layers.iter().position(|layer| layer.split(' ').any(|name| name == top));
    position.unwrap_or_else(|| panic!("the module {top} needs a layer, here and in docs/architecture.md"))
}

/// A file that leads back to itself, and the files on the way.
fn circle(source: &Crate) -> Option<Vec<String>> {
    fn search(source: &Crate, trail: &mut Vec<Segments>, cleared: &mut BTreeSet<Segments>) -> Option<Vec<String>> {
        for next in source.imports(trail.last()?) {
            if let Some(start) = trail.iter().position(|earlier| *earlier == next) {
                return Some(trail[start..].iter().map(|module| module.join("::")).collect());
            }
            if !cleared.contains(&next) {
                trail.push(next);
                if let Some(found) = search(source, trail, cleared) {
                    return Some(found);
                }
            }
        }
        cleared.extend(trail.pop());
        None
    }
    let mut cleared = BTreeSet::new();
    source.files.keys().find_map(|start| search(source, &mut vec![start.clone()], &mut cleared))
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = CRATES.map(|(folder, _)| circle(&Crate::read(folder)));
    assert_eq!(circles, [None, None, None]);
}

#[test]
fn a_circle_is_found_behind_a_re_export() {
    let source = Crate::of(
        [
            ("", ""),
            ("a", "pub use inner::A;"),
            ("a inner", "use crate::b::B;"),
            ("b", "fn f() { super::a::A::new(); }"),
        ]
        .map(|(module, text)| (module.split_whitespace().map(str::to_owned).collect(), text.to_owned())),
    );
    assert_eq!(circle(&source).unwrap(), ["a::inner", "b"]);
}

#[test]
fn no_module_imports_from_a_higher_layer() {
    let mut upward = Vec::new();
    for (folder, layers) in CRATES {
        let source = Crate::read(folder);
        for (module, mentions) in &source.files {
            // The root is above every layer, so a path through its re-exports counts too.
            let named = mentions.paths.iter().map(|path| source.split(path).0.to_vec());
            let higher = named.chain(source.imports(module)).filter(|to| layer(layers, to) > layer(layers, module));
            upward.extend(higher.map(|to| format!("{folder}: {} imports crate::{}", module.join("::"), to.join("::"))));
        }
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn the_engine_knows_the_micro_ir_and_never_mir() {
    let (source, (_, layers)) = (Crate::read("sim"), CRATES[1]);
    let micro = layer(layers, &["micro".to_owned()]);
    let is_engine = |module: &[String]| module.first().is_some_and(|top| top == "engine");
    for (module, mentions) in &source.files {
        if is_engine(module) || layer(layers, module) <= micro {
            let beyond: Vec<_> =
                source.imports(module).into_iter().filter(|to| !is_engine(to) && layer(layers, to) > micro).collect();
            assert!(beyond.is_empty(), "{module:?} imports {beyond:?}");
            let is_text = |pair: &[String]| pair[0] == "wavecheck_isa" && ["mir", "ir", "decode"].contains(&&*pair[1]);
            assert!(!mentions.paths.iter().any(|path| path.windows(2).any(is_text)), "{module:?} imports MIR");
        }
    }
}
