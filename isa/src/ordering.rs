//! What an atomic access or a fence orders, and for whom.

/// The work-items that an ordering holds for, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    Lane,
    Wave,
    Workgroup,
    /// One GPU.
    Agent,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    pub reach: Reach,
    /// Otherwise it orders only accesses to its own address space.
    pub spans_spaces: bool,
}

/// A translated fence numbers its scope by this list. In MIR only the first two have fixed numbers.
const SCOPES: [(&str, Reach); 10] = [
    ("singlethread", Reach::Lane),
    ("", Reach::System),
    ("wavefront", Reach::Wave),
    ("workgroup", Reach::Workgroup),
    ("agent", Reach::Agent),
    ("singlethread-one-as", Reach::Lane),
    ("one-as", Reach::System),
    ("wavefront-one-as", Reach::Wave),
    ("workgroup-one-as", Reach::Workgroup),
    ("agent-one-as", Reach::Agent),
];

impl Scope {
    pub const SYSTEM: Self = Self { reach: Reach::System, spans_spaces: true };
    pub const WEAKEST: Self = Self { reach: Reach::Wave, spans_spaces: false };

    /// From the text of `syncscope`. An unknown name promises least.
    pub fn named(name: &str) -> Self {
        Self::number_of(name).and_then(Self::numbered).unwrap_or(Self::WEAKEST)
    }

    pub(crate) fn number_of(name: &str) -> Option<usize> {
        SCOPES.iter().position(|row| row.0 == name)
    }

    pub(crate) fn numbered(number: usize) -> Option<Self> {
        SCOPES.get(number).map(|&(name, reach)| Self { reach, spans_spaces: !name.ends_with("one-as") })
    }
}

/// With LLVM's numbers, which a fence has as an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strength {
    Unordered = 1,
    Monotonic = 2,
    Acquire = 4,
    Release = 5,
    AcquireRelease = 6,
    Sequential = 7,
}

const STRENGTHS: [(&str, Strength); 6] = [
    ("unordered", Strength::Unordered),
    ("monotonic", Strength::Monotonic),
    ("acquire", Strength::Acquire),
    ("release", Strength::Release),
    ("acq_rel", Strength::AcquireRelease),
    ("seq_cst", Strength::Sequential),
];

impl Strength {
    pub(crate) fn named(word: &str) -> Option<Self> {
        STRENGTHS.iter().find(|row| row.0 == word).map(|row| row.1)
    }

    pub(crate) fn numbered(number: i64) -> Option<Self> {
        STRENGTHS.iter().map(|row| row.1).find(|&strength| strength as i64 == number)
    }

    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcquireRelease | Self::Sequential)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcquireRelease | Self::Sequential)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ordering {
    pub strength: Strength,
    pub scope: Scope,
}

/// Which scope to take for a fence, where MIR leaves several possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Weakest,
    Strongest,
}
