//! IR types, as AMDGPU lays them out in memory.

use std::collections::HashMap;
use std::rc::Rc;

use super::tokens::{Token, Tokens};
use super::{IrModule, Leaf};
use crate::literal::FloatFormat;
use crate::ty::{AddressSpace, Type};

pub(super) struct Layout {
    /// The allocation size, which is a multiple of the alignment.
    pub size: u64,
    pub align: u64,
    pub shape: Shape,
    /// Of a scalar or a vector.
    pub kind: Option<Kind>,
}

/// The type of a value that one generic register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Kind {
    pub element: Type,
    pub float: Option<FloatFormat>,
    /// One for a scalar.
    pub length: u32,
}

impl Kind {
    pub fn int(bits: u32) -> Self {
        Self { element: Type::scalar(bits), float: None, length: 1 }
    }

    pub fn float(format: FloatFormat) -> Self {
        Self { float: Some(format), ..Self::int(format.width()) }
    }

    pub fn pointer(space: AddressSpace) -> Self {
        Self { element: Type::pointer(space), float: None, length: 1 }
    }

    pub fn times(self, length: u32) -> Self {
        Self { length, ..self }
    }

    /// Integers of this width, as many as it has elements.
    pub fn as_ints(self, bits: u32) -> Self {
        Self::int(bits).times(self.length)
    }

    pub fn bits(self) -> u32 {
        self.element.bits() * self.length
    }

    pub fn ty(self) -> Type {
        if self.length == 1 { self.element } else { self.element.vector(self.length) }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.float, self.element.address_space()) {
            _ if self.length > 1 => write!(f, "<{} x {}>", self.length, self.times(1)),
            (Some(FloatFormat::Half), _) => f.write_str("half"),
            (Some(FloatFormat::BFloat), _) => f.write_str("bfloat"),
            (Some(FloatFormat::Single), _) => f.write_str("float"),
            (Some(_), _) => f.write_str("double"),
            (_, Some(AddressSpace::FLAT)) => f.write_str("ptr"),
            (_, Some(space)) => write!(f, "ptr addrspace({})", space.0),
            _ => write!(f, "i{}", self.element.bits()),
        }
    }
}

/// Takes the linkage, convention and attributes before a type.
pub(super) fn skip_to_type<'a>(tokens: &mut Tokens<'a>) -> Tokens<'a> {
    use Token::{Name, Symbol, Word};
    let is_integer = |word: &str| word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    tokens.until(|rest| match rest[0] {
        Word("void" | "ptr" | "token" | "fp128" | "target") | Name('%', _) | Symbol('<' | '[' | '{') => true,
        Word(word) => is_integer(word) || FloatFormat::from_name(word).is_some(),
        _ => false,
    })
}

pub(super) enum Shape {
    Scalar(Type, Option<FloatFormat>),
    /// An array or a vector.
    Sequence {
        element: Rc<Layout>,
        length: u64,
        stride: u64,
    },
    /// Each field with its offset.
    Struct(Vec<(u64, Rc<Layout>)>),
    /// `void`, `metadata`, a function and the like.
    Unsized,
}

impl Layout {
    fn new(bytes: u64, align: u64, shape: Shape) -> Option<Rc<Self>> {
        Some(Rc::new(Self { size: bytes.checked_next_multiple_of(align)?, align, shape, kind: None }))
    }

    fn scalar(ty: Type, float: Option<FloatFormat>, max_align: u64) -> Option<Rc<Self>> {
        let bytes = u64::from(ty.bits().div_ceil(8));
        Self::of_kind(
            Kind { element: ty, float, length: 1 },
            bytes.next_power_of_two().min(max_align),
            Shape::Scalar(ty, float),
        )
    }

    fn of_kind(kind: Kind, align: u64, shape: Shape) -> Option<Rc<Self>> {
        let size = u64::from(kind.bits().div_ceil(8)).checked_next_multiple_of(align)?;
        Some(Rc::new(Self { size, align, shape, kind: Some(kind) }))
    }

    fn without_size() -> Rc<Self> {
        Rc::new(Self { size: 0, align: 1, shape: Shape::Unsized, kind: None })
    }

    /// The offset and type of an element or field.
    pub fn member(&self, index: i64) -> Option<(i64, &Rc<Self>)> {
        match &self.shape {
            Shape::Sequence { element, stride, .. } => Some((index.checked_mul((*stride).try_into().ok()?)?, element)),
            Shape::Struct(fields) => {
                fields.get(usize::try_from(index).ok()?).map(|(offset, field)| (*offset as i64, field))
            }
            Shape::Scalar(..) | Shape::Unsized => None,
        }
    }

    /// The scalars and vectors in it, each with its offset. `None` if they are too many.
    pub fn parts(&self) -> Option<Vec<(u64, Kind)>> {
        let length = match (self.kind, &self.shape) {
            (Some(kind), _) => return Some(vec![(0, kind)]),
            (_, Shape::Sequence { length, .. }) if self.size > 0 => *length,
            (_, Shape::Struct(fields)) => fields.len() as u64,
            _ => 0,
        };
        let mut parts = Vec::new();
        for (start, member) in (0..length).map_while(|index| self.member(index as i64)) {
            parts.extend(member.parts()?.into_iter().map(|(offset, kind)| (offset.wrapping_add_signed(start), kind)));
            if parts.len() > IrModule::MAX_LEAVES {
                return None;
            }
        }
        Some(parts)
    }

    pub fn flatten(&self, offset: u64, leaves: &mut Vec<Leaf>) {
        let length = match &self.shape {
            _ if self.size == 0 => 0,
            Shape::Scalar(ty, float) => return leaves.push(Leaf { offset, ty: *ty, is_float: float.is_some() }),
            Shape::Sequence { length, .. } => *length,
            Shape::Struct(fields) => fields.len() as u64,
            Shape::Unsized => 0,
        };
        for (within, member) in (0..length).map_while(|index| self.member(index as i64)) {
            if leaves.len() >= IrModule::MAX_LEAVES {
                return;
            }
            member.flatten(offset.wrapping_add_signed(within), leaves);
        }
    }
}

/// The module's named types, each laid out when it is first needed.
#[derive(Default)]
pub(super) struct Types<'a> {
    pub definitions: HashMap<&'a str, Tokens<'a>>,
    layouts: HashMap<&'a str, Option<Rc<Layout>>>,
    depth: usize,
}

/// An optional `addrspace(N)`.
pub(super) fn address_space(tokens: &mut Tokens) -> Option<AddressSpace> {
    let [Token::Word("addrspace"), Token::Symbol('('), Token::Word(number), Token::Symbol(')'), rest @ ..] = tokens.0
    else {
        return None;
    };
    tokens.0 = rest;
    number.parse().ok().map(AddressSpace)
}

fn pointer(space: Option<AddressSpace>) -> Option<Rc<Layout>> {
    Layout::scalar(Type::pointer(space.unwrap_or_default()), None, u64::MAX)
}

impl<'a> Types<'a> {
    /// Runs one level of a recursive reader, unless the text nests too deeply.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if !self.descend() {
            return None;
        }
        let result = read(self);
        self.ascend();
        result
    }

    /// Whether there is room for another level. If so, [`Self::ascend`] must follow.
    pub fn descend(&mut self) -> bool {
        let has_room = self.depth < IrModule::MAX_DEPTH;
        self.depth += usize::from(has_room);
        has_room
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn parse(&mut self, tokens: &mut Tokens<'a>) -> Option<Rc<Layout>> {
        let mut layout = self.nested(|types| types.base(tokens))?;
        // Before LLVM 15 a pointer follows its pointee, which may be a function.
        loop {
            let mut ahead = *tokens;
            let space = address_space(&mut ahead);
            match ahead.next() {
                Some(Token::Symbol('*')) => layout = pointer(space)?,
                Some(Token::Symbol('(')) => {
                    ahead.items();
                    layout = Layout::without_size();
                }
                _ => return Some(layout),
            }
            *tokens = ahead;
        }
    }

    fn base(&mut self, tokens: &mut Tokens<'a>) -> Option<Rc<Layout>> {
        match tokens.next()? {
            Token::Word("ptr") => pointer(address_space(tokens)),
            Token::Word("fp128") => Layout::scalar(Type::scalar(128), None, 16),
            Token::Word(word) => {
                let float = FloatFormat::from_name(word);
                match float.map(FloatFormat::width).or_else(|| word.strip_prefix('i')?.parse().ok()) {
                    Some(bits @ 1..=Type::MAX_BITS) => Layout::scalar(Type::scalar(bits), float, 8),
                    Some(_) => None,
                    None => Some(Layout::without_size()),
                }
            }
            // The pointee is not laid out, as it may be the struct that is being read.
            Token::Name('%', _) if matches!(tokens.0, [Token::Symbol('*') | Token::Word("addrspace"), ..]) => {
                Some(Layout::without_size())
            }
            Token::Name('%', name) => self.named(name),
            Token::Symbol('{') => self.structure(tokens, false),
            Token::Symbol('<') if tokens.eat(Token::Symbol('{')) => {
                self.structure(tokens, true).filter(|_| tokens.eat(Token::Symbol('>')))
            }
            Token::Symbol(bracket @ ('<' | '[')) => {
                let length: u64 = tokens.number()?;
                tokens.eat(Token::Word("x"));
                let element = self.parse(tokens)?;
                tokens.next();
                if bracket == '<' {
                    return vector(element, length);
                }
                let (stride, align) = (element.size, element.align);
                Layout::new(stride.checked_mul(length)?, align, Shape::Sequence { element, length, stride })
            }
            _ => None,
        }
    }

    fn named(&mut self, name: &'a str) -> Option<Rc<Layout>> {
        if let Some(layout) = self.layouts.get(name) {
            return layout.clone();
        }
        self.layouts.insert(name, Some(Layout::without_size()));
        let layout = self.definitions.get(name).copied().and_then(|mut definition| self.parse(&mut definition));
        self.layouts.insert(name, layout.clone());
        layout
    }

    fn structure(&mut self, tokens: &mut Tokens<'a>, packed: bool) -> Option<Rc<Layout>> {
        let (mut fields, mut end, mut align) = (Vec::new(), 0u64, 1);
        for mut item in tokens.items() {
            let field = self.parse(&mut item)?;
            let field_align = if packed { 1 } else { field.align };
            let offset = end.checked_next_multiple_of(field_align)?;
            (end, align) = (offset.checked_add(field.size)?, align.max(field_align));
            fields.push((offset, field));
        }
        Layout::new(end, align, Shape::Struct(fields))
    }
}

/// Elements are packed, so a vector of odd-sized ones counts as one integer.
fn vector(element: Rc<Layout>, length: u64) -> Option<Rc<Layout>> {
    let Shape::Scalar(ty, float) = element.shape else { return None };
    let bits = u64::from(ty.bits()).checked_mul(length).filter(|bits| (1..1 << 30).contains(bits))?;
    let shape = match ty.bits() % 8 {
        0 => Shape::Sequence { element, length, stride: (ty.bits() / 8).into() },
        _ => Shape::Scalar(Type::scalar(bits.try_into().ok().filter(|&bits| bits <= Type::MAX_BITS)?), None),
    };
    Layout::of_kind(Kind { element: ty, float, length: length as u32 }, bits.div_ceil(8).next_power_of_two(), shape)
}
