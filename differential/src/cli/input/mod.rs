//! The input that a user fixes: as a state, or as a launch in a programmer's terms.

mod argument;
mod array;
mod launch;

use std::path::PathBuf;

use argument::Argument;
pub use array::Array;
use clap::Args;
use launch::{Extents, Launch};
use wavecheck::isa::ir::{CallingConvention, IrFunction, IrModule};
use wavecheck::{Checker, State};

use super::files;
use super::names;
use super::options::CodeOptions;
use super::status::Error;
use super::terminal::some_of;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Input")]
pub struct InputOptions {
    /// A state that fixes all or part of the input, such as a saved input.json
    #[arg(long, value_name = "STATE.json", conflicts_with = "block")]
    input: Option<PathBuf>,
    /// Launch the kernel with so many work-items in each workgroup
    #[arg(long, value_name = "X[,Y[,Z]]")]
    block: Option<Extents>,
    /// How many workgroups the launch has [default: 1]
    #[arg(long, value_name = "X[,Y[,Z]]", requires = "block")]
    grid: Option<Extents>,
    /// The kernel's next argument, or one by name: 7, f16:0.5, x.npy, x.bin, f32:x.bin, f32[1024], i32:1,2,3, lds:4096 or null
    #[arg(long = "arg", value_name = "[NAME=]VALUE", requires = "block", allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub enum Input {
    Drawn,
    State(PathBuf, Box<State>),
    Launch(Box<Launch>),
}

impl InputOptions {
    pub fn read(&self) -> Result<Input, Error> {
        if let Some(block) = self.block {
            let arguments = self.arguments.iter().map(|text| Argument::read(text)).collect::<Result<_, _>>()?;
            return Ok(Input::Launch(Box::new(Launch::new(self.grid.unwrap_or(Extents([1; 3])), block, arguments)?)));
        }
        let Some(path) = &self.input else { return Ok(Input::Drawn) };
        let state = State::from_json(&files::read_text(path)?).map_err(|cause| Error::in_file(path, cause))?;
        Ok(Input::State(path.clone(), Box::new(state)))
    }
}

impl Input {
    pub fn is_launch(&self) -> bool {
        matches!(self, Self::Launch(_))
    }

    /// Gives it to a checker that is set up for this function. A launch leaves what is no kernel to drawn inputs.
    pub fn apply(&self, checker: &mut Checker, ir: &IrModule, function: &str) -> Result<(), Error> {
        checker.input = match self {
            Self::Drawn => None,
            Self::State(path, state) => {
                state.fits(checker.target).map_err(|cause| Error::in_file(path, cause))?;
                Some(State::clone(state))
            }
            Self::Launch(launch) => {
                let kernel = ir.function(function).filter(|function| is_kernel(function));
                kernel.map(|kernel| launch.state(kernel, checker.first_argument_offset(ir))).transpose()?
            }
        };
        Ok(())
    }

    /// A launch is of one kernel.
    pub fn require_kernel(&self, ir: &IrModule, code: &CodeOptions) -> Result<(), Error> {
        let kernels = ir.functions.iter().filter(|function| is_kernel(function) && code.selects(&function.name));
        let kernels: Vec<_> =
            kernels.map(|kernel| names::demangled(&kernel.name).unwrap_or(kernel.name.clone())).collect();
        match kernels.len() {
            0 if self.is_launch() => Err(Error("--block launches a kernel, and there is none".to_owned())),
            2.. if self.is_launch() => {
                let kernels = some_of(&kernels);
                Err(Error(format!("say with --function which kernel to launch: {kernels}")))
            }
            _ => Ok(()),
        }
    }

    /// The arrays that the kernel's pointers were given, each with the name of its buffer.
    pub fn arrays(&self, ir: &IrModule, kernel: &str) -> Vec<(String, &Array)> {
        let (Self::Launch(launch), Some(kernel)) = (self, ir.function(kernel)) else { return Vec::new() };
        launch.buffers(kernel)
    }

    /// The names of the kernel's arguments that a launch leaves out.
    pub fn left_out(&self, ir: &IrModule, kernel: &str) -> Vec<String> {
        let (Self::Launch(launch), Some(kernel)) = (self, ir.function(kernel)) else { return Vec::new() };
        launch.left_out(kernel)
    }
}

pub fn is_kernel(function: &IrFunction) -> bool {
    function.convention == CallingConvention::Kernel
}
