//! The translation of a whole function, with its header and its return.

use std::borrow::Cow;
use std::collections::HashMap;

use super::code::{Code, Reg, list};
use super::convention::{Free, Spread, result_doubt};
use super::flow::Flow;
use super::translator::{Setting, Translator, kinds_of};
use crate::ir::body::blocks;
use crate::ir::layout::{Kind, Types, skip_to_type};
use crate::ir::outline::Outline;
use crate::ir::tokens::Token::{self, Name};
use crate::ir::tokens::{Tokens, tokenize};
use crate::ir::untranslatable::{Cause, Read, Untranslatable, expect, unsupported};
use crate::ir::{CallingConvention, Definition};
use crate::mir::{Function, Module};
use crate::register::RegFile;

#[derive(Clone, Debug)]
pub struct Translation {
    pub function: Function,
    /// What is not known of its calling convention. It can then be compared only with other IR.
    pub doubt: Option<&'static str>,
    kinds: HashMap<String, Kind>,
}

impl Translation {
    /// That of a scalar or a vector, as IR spells it. The name has no `%`.
    pub fn type_of(&self, value: &str) -> Option<String> {
        self.kinds.get(value).map(Kind::to_string)
    }
}

impl Definition {
    pub fn translate(&self, setting: Setting<'_>) -> Result<Translation, Untranslatable> {
        let (tokens, type_tokens) = (tokenize(&self.text), tokenize(&self.types));
        let mut types = Types::default();
        for entity in Tokens(&type_tokens).entities() {
            if let [Name('%', name), _, _, rest @ ..] = entity.0 {
                types.definitions.insert(name, Tokens(rest));
            }
        }
        let mut place = None;
        let signature = expect(setting.module.function(&self.name), "parameters of known types");
        let translated = signature.and_then(|signature| {
            let translator = Translator {
                setting,
                definition: self,
                signature,
                types,
                code: Code::default(),
                values: HashMap::new(),
                stack: Vec::new(),
                fixed_stack: Vec::new(),
                doubt: None,
                is_in_entry_block: true,
                is_in_irreducible_loop: false,
            };
            translator.function(Outline::new(Tokens(&tokens))?, &mut place)
        });
        translated.map_err(|cause| {
            let before = &self.text[..place.and_then(|token: Token| token.offset_in(&self.text)).unwrap_or(0)];
            let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
            Untranslatable { cause, line: self.line + before.matches('\n').count(), column }
        })
    }
}

impl<'a> Translator<'a> {
    /// On an error, `place` is where the instruction starts.
    fn function(mut self, mut outline: Outline<'a>, place: &mut Option<Token<'a>>) -> Read<Translation> {
        let title = self.definition.text.lines().next().unwrap_or_default();
        self.code.source = title.trim_end_matches([' ', '{']).into();
        self.code.start_block(0);
        let mut prefix = outline.prefix;
        let attributes = skip_to_type(&mut prefix);
        let results = kinds_of(&*self.ty(&mut prefix)?)?;
        self.arguments(&outline)?;

        let blocks = blocks(outline.body, &mut outline.numbering);
        let mut flow = Flow::new(&mut self, &blocks, &results);
        let translated = flow.translate();
        *place = flow.current.map(|statement| statement.first);
        let results = translated.map(|()| flow.results)?;
        self.leave(results, attributes)?;
        if let Some(failure) = self.code.failure {
            return unsupported(failure);
        }
        let header = Module::read_leniently(&self.header()).0.functions.pop().unwrap_or_default().header;
        let function = Function { name: self.definition.name.clone(), header, ..self.code.function };
        let single = |(name, parts): (Cow<'_, str>, Vec<Reg>)| {
            if let [only] = parts[..] { Some((name.into_owned(), only.kind)) } else { None }
        };
        let kinds = self.values.into_iter().filter_map(single).collect();
        Ok(Translation { function, doubt: self.doubt, kinds })
    }

    fn header(&self) -> String {
        let attribute = |name: &str| self.signature.attributes.get(name).map(String::as_str);
        let keeps_denormals = |mode: Option<&str>| {
            let mode = mode.unwrap_or("ieee");
            let (output, input) = mode.split_once(',').unwrap_or((mode, mode));
            [input, output].map(|mode| !matches!(mode, "preserve-sign" | "positive-zero"))
        };
        let wide = attribute("denormal-fp-math");
        let [wide, single] = [wide, attribute("denormal-fp-math-f32").or(wide)].map(keeps_denormals);
        let is_on = |name, default| attribute(name).map_or(default, |value| value == "true");
        let mode = format!(
            "ieee: {}, dx10-clamp: {}, fp32-input-denormals: {}, fp32-output-denormals: {}, \
             fp64-fp16-input-denormals: {}, fp64-fp16-output-denormals: {}",
            is_on("amdgpu-ieee", !self.signature.convention.is_shader()),
            is_on("amdgpu-dx10-clamp", true),
            single[0],
            single[1],
            wide[0],
            wide[1]
        );
        let high_bits = self.numeric_attribute("amdgpu-32bit-address-high-bits");
        format!(
            "---\nname: f\nstack: [{}]\nfixedStack: [{}]\n\
             machineFunctionInfo: {{ highBitsOf32BitAddress: {high_bits}, mode: {{ {mode} }} }}\n...\n",
            list(&self.stack),
            list(&self.fixed_stack)
        )
    }

    fn leave(&mut self, results: Vec<Reg>, attributes: Tokens<'a>) -> Read<()> {
        let signature = self.signature;
        let (target, mut free, mut registers) = (self.setting.target, Free::for_results(signature), Vec::new());
        for result in results {
            // Without a `ret`, nothing has written it.
            let result = self.code.define(result.kind, format_args!("COPY {}", result.typed()));
            let result = self.keeping_attributes(result, attributes);
            let spread = Spread::new(result.kind, attributes.extension(), target);
            self.doubt = self.doubt.or(spread.doubt(target));
            for dword in spread.split(&mut self.code, result) {
                let register = free.take(spread.is_integer());
                let register =
                    register.ok_or_else(|| Cause::Unsupported("a result that is returned in memory".to_owned()))?;
                let opcode = if register.file() == RegFile::Sgpr { "V_READFIRSTLANE_B32" } else { "COPY" };
                self.code.emit(format_args!("{register} = {opcode} {dword}"));
                registers.push(format!("implicit {register}"));
            }
        }
        self.doubt = self.doubt.or(result_doubt(signature, registers.len()));
        let opcode = match signature.convention {
            CallingConvention::Callable => "SI_RETURN",
            _ if registers.is_empty() => "S_ENDPGM 0",
            _ => "SI_RETURN_TO_EPILOG",
        };
        self.code.emit(format_args!("{opcode} {}", list(registers)));
        Ok(())
    }
}
