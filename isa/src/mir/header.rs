//! The parts of a function's header that execution depends on.

use super::{FrameIndex, Function, Yaml};
use crate::dialect::Dialect;

/// An entry under `stack` or `fixedStack`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameObject {
    pub index: FrameIndex,
    /// Meaningful for fixed objects, and for the others once the frame is laid out.
    pub offset: i64,
    pub size: u64,
    pub align: u64,
}

impl Function {
    /// The `machineFunctionInfo` mapping, which may be empty.
    pub fn machine_info(&self) -> &Yaml {
        static EMPTY: Yaml = Yaml::Map(Vec::new());
        self.header.get("machineFunctionInfo").unwrap_or(&EMPTY)
    }

    /// Fills in what a dump leaves out, from the same function as `llc -stop-after` printed it at another stage.
    pub fn inherit_header(&mut self, from: &Self) {
        const LASTING: [&str; 7] = [
            "alignment",
            "exposesReturnsTwice",
            "hasWinCFI",
            "isOutlined",
            "hasEHContTarget",
            "machineFunctionInfo",
            "machineMetadataNodes",
        ];
        for key in LASTING {
            if let Some(value) = from.header.get(key) {
                self.header.set(key, value.clone());
            }
        }
        // The rest of `frameInfo` changes when the frame is laid out.
        let mut frame = Yaml::default();
        for key in ["adjustsStack", "hasCalls", "hasTailCall"] {
            if let Some(value) = from.header.get("frameInfo").and_then(|info| info.get(key)) {
                frame.set(key, value.clone());
            }
        }
        if !frame.is_empty() {
            self.header.set("frameInfo", frame);
        }
    }

    pub fn frame_objects(&self) -> impl Iterator<Item = FrameObject> {
        let list = |key, index: fn(u32) -> FrameIndex| {
            self.header.get(key).map_or(&[][..], Yaml::items).iter().filter_map(move |entry| {
                Some(FrameObject {
                    index: index(entry.integer("id")?.try_into().ok()?),
                    offset: entry.integer("offset").unwrap_or(0),
                    size: entry.integer("size").unwrap_or(0).try_into().ok()?,
                    align: entry.integer("alignment").unwrap_or(1).max(1).unsigned_abs(),
                })
            })
        };
        list("fixedStack", FrameIndex::Fixed).chain(list("stack", FrameIndex::Stack))
    }

    /// Whether its header says that `prologepilog` has run. Until then, llc prints the size of call frames as unknown.
    #[doc(hidden)]
    pub fn claims_final_frame(&self) -> bool {
        let Some(info) = self.header.get("frameInfo") else { return false };
        match info.integer("maxCallFrameSize") {
            Some(size) => size != i64::from(u32::MAX),
            None => info.flag("isCalleeSavedInfoValid") == Some(true),
        }
    }

    /// Adds that claim to a header from a dump.
    #[doc(hidden)]
    pub fn claim_final_frame(&mut self) {
        let mut info = self.header.remove("frameInfo").unwrap_or_default();
        info.set("maxCallFrameSize", Yaml::Scalar("0".to_owned()));
        self.header.set("frameInfo", info);
    }

    /// The version of llc that printed this function, going by the keys that each one prints.
    pub fn printed_by(&self) -> Option<Dialect> {
        let info = self.machine_info();
        if self.header.get("hasEHContTarget").is_some() && info.get("occupancy").is_some() {
            return Some(if info.get("numKernargPreloadSGPRs").is_some() { Dialect::LLVM_22 } else { Dialect(21) });
        }
        [("hasEHContTarget", Dialect::LLVM_22), ("isOutlined", Dialect::LLVM_19), ("hasWinCFI", Dialect::LLVM_15)]
            .into_iter()
            .find_map(|(key, dialect)| self.header.get(key).map(|_| dialect))
    }
}
