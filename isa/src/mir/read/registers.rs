//! Register operands, and what they say about virtual registers.

use std::collections::{BTreeMap, HashMap};

use super::cursor::Cursor;
use crate::literal::is_name_byte;
use crate::mir::error::{Fault, Parsed};
use crate::mir::keyword::{REGISTER_FLAGS, look_up};
use crate::mir::{Constraint, RegFlags, RegOperand, Register, VReg, VirtualInfo};
use crate::register::{Bank, PhysReg, RegClass, SubReg};

/// A function's virtual registers while it is being read.
pub(super) struct Registers<'f> {
    infos: &'f mut BTreeMap<VReg, VirtualInfo>,
    names: HashMap<String, VReg>,
}

fn is_register_byte(byte: u8) -> bool {
    byte != b'.' && is_name_byte(byte)
}

/// Whether a register operand, or its first flag, starts here.
pub(super) fn at_register(cursor: &Cursor) -> bool {
    const NOT_REGISTERS: [&str; 8] =
        ["%bb.", "%subreg.", "%stack.", "%fixed-stack.", "%const.", "%jump-table.", "%ir-block.", "%ir."];
    match cursor.peek() {
        b'$' => true,
        b'%' => {
            cursor.rest().as_bytes().get(1).is_some_and(u8::is_ascii_digit)
                || !NOT_REGISTERS.iter().any(|prefix| cursor.at(prefix))
        }
        b'_' => cursor.peek_word() == "_",
        b'a'..=b'z' => look_up(&REGISTER_FLAGS, cursor.peek_word()).is_some(),
        _ => false,
    }
}

pub(super) fn physical_register(cursor: &mut Cursor) -> Parsed<PhysReg> {
    let start = cursor.offset();
    if !cursor.eat_prefix("$") {
        return Err(cursor.expected("a physical register"));
    }
    let name = cursor.token(is_register_byte);
    PhysReg::from_name(name).ok_or_else(|| Fault::new(start, format!("unknown register `${name}`")))
}

pub(super) fn subregister(cursor: &mut Cursor) -> Parsed<SubReg> {
    let start = cursor.offset();
    let name = cursor.word();
    SubReg::from_name(name).ok_or_else(|| Fault::new(start, format!("unknown subregister index `{name}`")))
}

/// Records a class or bank. `_` says nothing new.
pub(super) fn constrain(info: &mut VirtualInfo, name: &str, offset: usize) -> Parsed<()> {
    match info.constraint.name() {
        known if known == name || name == "_" => {}
        "_" => {
            let constraint = Bank::from_name(name).map(Constraint::Bank);
            info.constraint = constraint
                .or_else(|| RegClass::from_name(name).map(Constraint::Class))
                .ok_or_else(|| Fault::new(offset, format!("unknown register class or bank `{name}`")))?;
        }
        known => return Err(Fault::new(offset, format!("this register is `{known}` elsewhere, not `{name}`"))),
    }
    Ok(())
}

impl<'f> Registers<'f> {
    pub fn new(infos: &'f mut BTreeMap<VReg, VirtualInfo>) -> Self {
        let named = infos.range(VReg::FIRST_NAMED..);
        let names = named.filter_map(|(&register, info)| Some((info.name.clone()?, register))).collect();
        Self { infos, names }
    }

    /// Reads what follows a `%`, and adds the register if it is new.
    pub fn virtual_register(&mut self, cursor: &mut Cursor) -> Parsed<(VReg, &mut VirtualInfo)> {
        let start = cursor.offset();
        let register = if cursor.peek().is_ascii_digit() {
            let register = VReg(cursor.number()?);
            if register > VReg::LAST_NUMBERED {
                return Err(Fault::new(start, format!("register numbers end at {}", VReg::LAST_NUMBERED.0)));
            }
            register
        } else {
            match cursor.token(is_register_byte) {
                "" => return Err(cursor.expected("a register's number or name")),
                name => self.named(name),
            }
        };
        Ok((register, self.infos.entry(register).or_default()))
    }

    fn named(&mut self, name: &str) -> VReg {
        if let Some(&register) = self.names.get(name) {
            return register;
        }
        let last = self.infos.range(VReg::FIRST_NAMED..).next_back();
        let register = last.map_or(VReg::FIRST_NAMED, |(last, _)| VReg(last.0 + 1));
        self.names.insert(name.to_owned(), register);
        self.infos.insert(register, VirtualInfo { name: Some(name.to_owned()), ..VirtualInfo::default() });
        register
    }

    pub fn operand(&mut self, cursor: &mut Cursor, mut flags: RegFlags) -> Parsed<RegOperand> {
        while cursor.peek().is_ascii_lowercase() {
            let before = *cursor;
            flags |= look_up(&REGISTER_FLAGS, cursor.word()).ok_or_else(|| before.expected("a register"))?;
        }
        let mut info = None;
        let register = if cursor.eat_prefix("%") {
            let (register, known) = self.virtual_register(cursor)?;
            info = Some(known);
            register.into()
        } else if cursor.eat("$noreg") || cursor.eat("_") {
            Register::None
        } else if cursor.peek() == b'$' {
            physical_register(cursor)?.into()
        } else {
            return Err(cursor.expected("a register"));
        };
        let mut operand = RegOperand::new(register, flags);
        let only_virtual = |offset, what| Fault::new(offset, format!("only a virtual register can have a {what}"));
        if cursor.eat(".") {
            info.as_ref().ok_or_else(|| only_virtual(cursor.offset(), "subregister index"))?;
            operand.subreg = Some(subregister(cursor)?);
        }
        if !cursor.at("::") && cursor.eat(":") {
            let start = cursor.offset();
            constrain(info.as_mut().ok_or_else(|| only_virtual(start, "class"))?, cursor.word(), start)?;
        }
        while cursor.eat("(") {
            let start = cursor.offset();
            if cursor.eat("tied-def") {
                operand.tied_def = Some(cursor.number()?);
            } else {
                let ty = cursor.ty()?;
                let known = *info.as_mut().ok_or_else(|| only_virtual(start, "type"))?.ty.get_or_insert(ty);
                if known != ty {
                    return Err(Fault::new(start, format!("this register is `{known}` elsewhere, not `{ty}`")));
                }
            }
            cursor.expect(")")?;
        }
        Ok(operand)
    }
}
