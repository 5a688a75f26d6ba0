//! What a pass changed in a function's text.

mod alignment;
mod header;
mod renaming;
mod unchanged;

pub(crate) use alignment::{Alignment, Changed};
pub(crate) use unchanged::is_unchanged;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::function;

    const SUM: &str = "%0:_(s32) = COPY $vgpr0
                       %1:_(s32) = COPY $vgpr1
                       %2:_(s32) = G_ADD %0, %1
                       $vgpr0 = COPY %2";

    #[test]
    fn renumbering_changes_nothing() {
        let (before, after) = (function(SUM), function(&SUM.replace("%0", "%sum").replace("%1", "%0")));
        assert!(is_unchanged(&before, &after));
        assert_eq!(Alignment::new(&before, &after).kept.len(), 4);
    }

    #[test]
    fn another_value_in_an_operand_is_a_change() {
        let (before, after) = (function(SUM), function(&SUM.replace("%0, %1", "%0, %0")));
        assert!(!is_unchanged(&before, &after));
        let alignment = Alignment::new(&before, &after);
        assert_eq!((alignment.changed.removed, alignment.changed.added), (vec![2], vec![2]));
    }

    #[test]
    fn a_kill_flag_is_a_change_but_not_a_changed_instruction() {
        let (before, after) = (function(SUM), function(&SUM.replace("COPY %2", "COPY killed %2")));
        assert!(!is_unchanged(&before, &after));
        assert_eq!(Alignment::new(&before, &after).changed.listing(&before, &after), []);
    }

    #[test]
    fn a_long_function_stays_aligned_past_its_insertions() {
        let moves = |extra: &str| {
            let line = |value| format!("$sgpr0 = S_MOV_B32 {value}\n{}", if value % 100 == 0 { extra } else { "" });
            function(&(0..6000).map(line).collect::<String>())
        };
        let alignment = Alignment::new(&moves(""), &moves("S_NOP 0\n"));
        assert_eq!((alignment.changed.removed.len(), alignment.changed.added.len()), (0, 60));
    }
}
