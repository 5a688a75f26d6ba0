//! The bytes of a global's initialiser.

use super::layout::{Layout, Shape, Types};
use super::tokens::{Token, Tokens};
use super::{Initializer, IrModule, Relocation};
use crate::literal::{parse_integer, unescape, unescape_name};

pub(super) fn initializer<'a>(types: &mut Types<'a>, layout: &Layout, mut tokens: Tokens<'a>) -> Initializer {
    if matches!(tokens.0, [] | [Token::Word("undef" | "poison"), ..]) {
        return Initializer::Unknown;
    }
    let mut image = Image::default();
    match image.constant(types, layout, 0, &mut tokens) {
        Some(()) => Initializer::Bytes { bytes: image.bytes, relocations: image.relocations },
        None => Initializer::Unreadable,
    }
}

#[derive(Default)]
struct Image {
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Image {
    fn write(&mut self, offset: u64, bytes: &[u8]) -> Option<()> {
        let start = usize::try_from(offset).ok()?;
        let end = start.checked_add(bytes.len()).filter(|&end| end <= IrModule::MAX_INITIALIZER_BYTES)?;
        self.bytes.resize(end.max(self.bytes.len()), 0);
        self.bytes[start..end].copy_from_slice(bytes);
        Some(())
    }

    fn constant<'a>(&mut self, types: &mut Types<'a>, layout: &Layout, at: u64, tokens: &mut Tokens<'a>) -> Option<()> {
        match (tokens.0, &layout.shape) {
            ([Token::Word("zeroinitializer" | "null" | "undef" | "poison"), ..], _) => Some(()),
            ([Token::Word("c"), Token::Quoted(text), ..], _) => self.write(at, &unescape(text)),
            ([Token::Word("splat"), Token::Symbol('('), element @ ..], &Shape::Sequence { length, .. }) => {
                if layout.size > IrModule::MAX_INITIALIZER_BYTES as u64 {
                    return None;
                }
                self.members(types, layout, at, (0..length).map(|_| Tokens(element)))
            }
            ([Token::Symbol('<'), Token::Symbol('{'), members @ ..], Shape::Struct(_))
            | ([Token::Symbol('{' | '[' | '<'), members @ ..], Shape::Struct(_) | Shape::Sequence { .. }) => {
                self.members(types, layout, at, Tokens(members).items())
            }
            ([Token::Word(literal), ..], Shape::Scalar(_, Some(format))) => {
                self.write(at, &format.parse(literal)?.to_le_bytes()[..format.width() as usize / 8])
            }
            (_, Shape::Scalar(ty, None)) => {
                let size = ty.bits().div_ceil(8) as usize;
                if let Some(bits) = { *tokens }.word().and_then(|literal| parse_integer(literal, ty.bits())) {
                    let bytes = bits.into_vec().into_iter().flat_map(u32::to_le_bytes);
                    return self.write(at, &bytes.take(size).collect::<Vec<_>>());
                }
                match address(types, tokens)? {
                    (None, value) => self.write(at, value.to_le_bytes().get(..size)?),
                    (Some(symbol), addend) => {
                        self.relocations.push(Relocation { offset: at, size: size as u64, symbol, addend });
                        Some(())
                    }
                }
            }
            _ => None,
        }
    }

    fn members<'a>(
        &mut self,
        types: &mut Types<'a>,
        layout: &Layout,
        at: u64,
        members: impl IntoIterator<Item = Tokens<'a>>,
    ) -> Option<()> {
        members.into_iter().zip(0..).try_for_each(|(mut tokens, index)| {
            let (offset, member) = layout.member(index)?;
            types.parse(&mut tokens)?;
            types.nested(|types| self.constant(types, member, at.checked_add_signed(offset)?, &mut tokens))
        })
    }
}

/// A constant expression as a global, if any, and a number to add to its address.
fn address<'a>(types: &mut Types<'a>, tokens: &mut Tokens<'a>) -> Option<(Option<String>, i64)> {
    match tokens.next()? {
        Token::Name('@', name) => Some((Some(unescape_name(name)), 0)),
        Token::Word("null") => Some((None, 0)),
        Token::Word(cast @ ("bitcast" | "addrspacecast" | "ptrtoint" | "inttoptr")) => {
            tokens.symbol('(')?;
            let source = types.parse(tokens)?;
            let value = types.nested(|types| address(types, tokens))?;
            tokens.eat(Token::Word("to"));
            let target = types.parse(tokens)?;
            tokens.symbol(')')?;
            // A cast between a 32-bit and a 64-bit address space involves an aperture.
            (cast != "addrspacecast" || source.size == target.size).then_some(value)
        }
        Token::Word("getelementptr") => {
            while tokens.word().is_some() {}
            tokens.symbol('(')?;
            let mut items = tokens.items().into_iter();
            let mut layout = types.parse(&mut items.next()?)?;
            let mut operand = || {
                let mut item = items.next()?;
                Some(types.parse(&mut item).and_then(|_| types.nested(|types| address(types, &mut item))))
            };
            let (symbol, mut addend) = operand()??;
            for (position, index) in std::iter::from_fn(operand).enumerate() {
                let (None, index) = index? else { return None };
                if position == 0 {
                    addend = addend.wrapping_add(index.wrapping_mul(layout.size as i64));
                } else {
                    let (offset, member) = layout.member(index)?;
                    (addend, layout) = (addend.wrapping_add(offset), member.clone());
                }
            }
            Some((symbol, addend))
        }
        Token::Word(digits) => Some((None, digits.parse().ok()?)),
        _ => None,
    }
}
