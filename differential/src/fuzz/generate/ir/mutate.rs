//! Small changes to a function that someone wrote. Each keeps it valid.

use wavecheck_isa::ir::{Draft, Line};

use super::ty::{F32, real};
use crate::fuzz::generate::dice::Dice;

const PLAIN: &str = "add sub mul and or xor";
const SHIFTS: &str = "shl lshr ashr";
const DIVISIONS: &str = "udiv sdiv urem srem";
const FLOATS: &str = "fadd fsub fmul";
/// Any word of a group can stand for another.
const GROUPS: [&str; 11] = [
    PLAIN,
    SHIFTS,
    DIVISIONS,
    FLOATS,
    "zext sext",
    "sitofp uitofp",
    "fptosi fptoui",
    "eq ne slt sle sgt sge",
    "ult ule ugt uge",
    "oeq one olt ole ogt oge ord ueq une uno",
    "nuw nsw",
];
/// Not every opcode of a group takes these.
const FLAGS: [&str; 5] = ["nuw", "nsw", "exact", "disjoint", "nneg"];

pub(in crate::fuzz) fn mutated(function: &Draft, seed: u64) -> Draft {
    let (dice, mut mutant) = (Dice::new(seed), function.clone());
    dice.change_a_few(function.lines().count(), |position| mutate(mutant.lines_mut().nth(position)?, &dice));
    mutant
}

/// `None` if it has left the line as it was.
fn mutate(line: &mut Line, dice: &Dice) -> Option<()> {
    let is_in = |group: &str, word: &str| group.split(' ').any(|own| own == word);
    let opcode = line.words.first().to_owned();
    let is_binary =
        [PLAIN, SHIFTS, DIVISIONS, FLOATS].iter().any(|group| is_in(group, &opcode)) || opcode.ends_with("cmp");
    let words = &mut line.words.0;
    match (dice.below(3), &words[..]) {
        (0, _) => {
            let position = dice.below(2) as usize;
            let word = words.get(position).filter(|_| position == 0 || opcode.ends_with("cmp"))?;
            let group = Vec::from_iter(GROUPS.iter().find(|group| is_in(group, word))?.split(' '));
            words[position] = dice.pick(&group).to_owned();
            words.retain(|word| !FLAGS.contains(&word.as_str()));
        }
        (1, [.., first, comma, second])
            if is_binary && comma == "," && first.starts_with('%') && second.starts_with('%') =>
        {
            let last = words.len() - 1;
            words.swap(last - 2, last);
        }
        (_, [.., ty, _, comma, last]) if is_binary && comma == "," && !last.ends_with('>') => {
            let constant = match ty.strip_prefix('i').and_then(|bits| bits.parse::<u32>().ok()) {
                Some(bits @ 2..) if is_in(SHIFTS, &opcode) => dice.below(bits).to_string(),
                Some(bits @ 2..) => dice.integer(bits).to_string(),
                _ if ty == "float" || ty == "double" => real(F32, dice.real()),
                _ => return None,
            };
            *words.last_mut()? = constant;
        }
        _ => return None,
    }
    Some(())
}
