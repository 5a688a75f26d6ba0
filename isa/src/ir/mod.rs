//! LLVM IR: a module's signatures, attributes and globals, and the translation of its functions into generic MIR.

mod body;
mod constant;
mod debug;
mod definition;
mod draft;
mod excerpt;
mod layout;
mod outline;
mod read;
mod respell;
mod stores;
mod tokens;
mod translate;
mod untranslatable;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::mir::SourceLine;
use crate::opcode::Sign;
use crate::ordering::Scope;
use crate::ty::{AddressSpace, Type};

#[doc(hidden)]
pub use self::{
    definition::Definition,
    draft::{Draft, DraftBlock, Line, Words},
    excerpt::excerpt,
    respell::with_older_floats,
    stores::Store,
    translate::{ArgumentRegister, Setting, Translation, argument_registers, stack_argument_widths},
    untranslatable::Untranslatable,
};

/// A summary of an IR module. Function bodies are not read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct IrModule {
    pub triple: Option<String>,
    /// Definitions and declarations. An unnamed one goes by its number.
    pub functions: Vec<IrFunction>,
    pub globals: Vec<Global>,
    /// The metadata nodes that are pairs of integers, by number: `!range` bounds, lower then upper.
    pub ranges: BTreeMap<u32, (i128, i128)>,
    /// From the module flag, as 4, 5 or 6.
    pub code_object_version: Option<u32>,
    /// By the number of their metadata.
    locations: BTreeMap<u32, Arc<SourceLine>>,
}

impl IrModule {
    pub fn function(&self, name: &str) -> Option<&IrFunction> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// A function's `target-features`, and after them those of llc's `-mattr`.
    #[doc(hidden)]
    pub fn features(&self, function: &str, of_llc: &str) -> String {
        let stated = self.function(function).and_then(|function| function.attributes.get("target-features"));
        [stated.map_or("", String::as_str), of_llc].join(",")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallingConvention {
    /// Called by other code: C, `fastcc`, `amdgpu_gfx` and the like.
    #[default]
    Callable,
    Kernel,
    /// A graphics or compute shader's entry point.
    Shader(ShaderStage),
}

impl CallingConvention {
    pub fn is_shader(self) -> bool {
        matches!(self, Self::Shader(_))
    }
}

/// The hardware stage that a shader runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShaderStage {
    Local,
    Hull,
    Export,
    Geometry,
    Vertex,
    Pixel,
    Compute,
    /// Of an entry function whose IR is missing.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct IrFunction {
    pub name: String,
    pub convention: CallingConvention,
    pub parameters: Vec<Parameter>,
    /// The string attributes, such as `target-cpu`. One without a value maps to the empty string.
    pub attributes: BTreeMap<String, String>,
    /// From `!reqd_work_group_size`.
    pub required_workgroup_size: Option<[u32; 3]>,
    #[doc(hidden)]
    pub saves: Saves,
    /// The scopes that its fences name.
    #[doc(hidden)]
    pub fence_scopes: Vec<Scope>,
    #[doc(hidden)]
    pub stores: Vec<Store>,
    /// No other module counts on this one to have it.
    #[doc(hidden)]
    pub is_discardable: bool,
    /// It has no `ret`, and counts on some callee not to come back.
    #[doc(hidden)]
    pub ends_in_a_call: bool,
}

impl IrFunction {
    /// Whether it has a string attribute with the value `true`.
    #[doc(hidden)]
    pub fn turns_on(&self, attribute: &str) -> bool {
        self.attributes.get(attribute).is_some_and(|value| value == "true")
    }

    /// Whether it says that it does not need a preloaded value, such as `queue-ptr`.
    #[doc(hidden)]
    pub fn does_without(&self, value: &str) -> bool {
        self.attributes.contains_key(&format!("amdgpu-no-{value}"))
    }
}

/// Which registers a callable function saves for its caller.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Saves {
    #[default]
    C,
    Graphics,
    /// All its callers are known, so llc may leave the saving to them.
    LeftToCallers,
    /// It never returns, but jumps on to the next of a chain.
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its offset among a kernel's explicit arguments, in bytes.
    pub offset: u64,
    /// Its allocation size in bytes; that of the pointee for `byref`.
    pub size: u64,
    /// Each integer, float and pointer in it, with vectors and aggregates flattened.
    pub leaves: Vec<Leaf>,
    pub noalias: bool,
    /// It is passed in scalar registers. A kernel's is then preloaded.
    pub inreg: bool,
    /// It stands for one of the arguments that the driver adds, so that it can be preloaded.
    pub is_hidden: bool,
    /// From `align` on a pointer.
    pub pointee_align: Option<u64>,
    #[doc(hidden)]
    pub is_immediate: bool,
    name: Option<String>,
    /// The scalars and vectors that a call passes in registers, as far as those go.
    passed: Vec<Type>,
    extension: Option<Sign>,
}

impl Parameter {
    /// Its name, or else one from its position, which counts from 0.
    #[doc(hidden)]
    pub fn name_at(&self, position: usize) -> String {
        self.name.clone().unwrap_or_else(|| format!("arg{position}"))
    }
}

/// One integer, float or pointer of a parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leaf {
    /// In bytes, from the start of the parameter.
    pub offset: u64,
    pub ty: Type,
    pub is_float: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Global {
    pub name: String,
    pub address_space: AddressSpace,
    pub size: u64,
    pub align: u64,
    /// From `!absolute_symbol`.
    pub address: Option<u64>,
    pub initializer: Initializer,
}

impl Global {
    /// Only a kernel can use such a variable: llc warns of any other function, and makes it trap.
    #[doc(hidden)]
    pub fn is_unplaced_lds(&self) -> bool {
        self.address_space == AddressSpace::LOCAL && self.address.is_none() && !self.name.starts_with("llvm.amdgcn.")
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Initializer {
    /// External, `undef` or `poison`.
    Unknown,
    /// The leading bytes, with zeros after them, and the addresses to write over them.
    Bytes { bytes: Vec<u8>, relocations: Vec<Relocation> },
    /// A constant expression that the reader cannot evaluate.
    Unreadable,
}

/// The address of `symbol` plus `addend`, stored in `size` bytes at `offset`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Relocation {
    pub offset: u64,
    pub size: u64,
    pub symbol: String,
    pub addend: i64,
}
