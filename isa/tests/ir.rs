//! Summarising an IR module.

use wavecheck_isa::AddressSpace;
use wavecheck_isa::ir::{CallingConvention, Global, Initializer, IrModule, ShaderStage};

fn module() -> IrModule {
    IrModule::parse(include_str!("fixtures/module.ll"))
}

fn global(name: &str) -> Global {
    module().globals.into_iter().find(|global| global.name == name).unwrap()
}

#[test]
fn kernel_arguments_are_laid_out_by_their_alignment() {
    let module = module();
    let parameters = &module.function("the kernel").unwrap().parameters;
    let places: Vec<_> = parameters.iter().map(|parameter| (parameter.offset, parameter.size)).collect();
    assert_eq!(places, [(0, 1), (8, 8), (16, 16), (64, 24), (88, 1)]);
    assert_eq!((parameters[1].noalias, parameters[1].pointee_align), (true, Some(16)));
    let leaves = parameters[3].leaves.iter().map(|leaf| format!("{} {} {}", leaf.offset, leaf.ty, leaf.is_float));
    assert_eq!(leaves.collect::<Vec<_>>(), ["0 s8 false", "8 p1 false", "16 s16 true", "18 s16 true"]);
}

#[test]
fn functions_gather_their_attributes_and_metadata() {
    let module = module();
    let [kernel, shader] = &module.functions[..] else { panic!("{:?}", module.functions) };
    assert_eq!(
        (kernel.convention, shader.convention),
        (CallingConvention::Kernel, CallingConvention::Shader(ShaderStage::Pixel))
    );
    assert_eq!((kernel.attributes["target-cpu"].as_str(), kernel.attributes["own"].as_str()), ("gfx90a", ""));
    assert_eq!((kernel.required_workgroup_size, shader.parameters.len()), (Some([8, 4, 2]), 1));
    assert_eq!((module.triple.as_deref(), module.code_object_version), (Some("amdgcn-amd-amdhsa"), Some(5)));
    assert_eq!(module.ranges[&2], (128, 129));
}

#[test]
fn initialisers_become_bytes() {
    for (name, size, align, expected) in [
        ("table", 16, 16, &[0xff, 0, 0, 0, 0, 0, 0x80, 0x3f][..]),
        ("text", 3, 1, b"a;\0"),
        ("lanes", 8, 8, &[1, 0, 0, 0, 2, 1]),
        ("packed", 3, 1, &[1, 2, 0]),
    ] {
        let global = global(name);
        assert_eq!((global.size, global.align), (size, align), "{name}");
        assert_eq!(global.initializer, Initializer::Bytes { bytes: expected.to_vec(), relocations: vec![] }, "{name}");
    }
}

#[test]
fn addresses_become_relocations() {
    let Initializer::Bytes { relocations, .. } = global("second").initializer else { panic!() };
    assert_eq!((relocations[0].symbol.as_str(), relocations[0].addend, relocations[0].size), ("table", 12, 8));
    assert_eq!(global("difference").initializer, Initializer::Unreadable);
    let shared = global("shared");
    assert_eq!(
        (shared.address_space, shared.address, shared.initializer),
        (AddressSpace::LOCAL, Some(128), Initializer::Unknown)
    );
}

#[test]
fn huge_and_deep_types_cost_little() {
    let deep = format!("@deep = global {}i8{} undef\n", "[1 x ".repeat(5000), "]".repeat(5000));
    let module = IrModule::parse(&(deep + "declare void @f([4000000000 x i32])"));
    assert_eq!((module.globals.len(), module.functions[0].parameters[0].leaves.len()), (0, IrModule::MAX_LEAVES));
}
