//! Each operation in `operations.txt` against opt's constant folder: first as a generic opcode, and then as the machine
//! instructions that llc selects for it, with operands that differ between lanes and with uniform ones.

use std::fmt::Write;

use half::f16;

use crate::tools::{Compiled, filter};

/// One for each lane.
const SAMPLES: usize = 64;
const STAGES: [(&str, &str); 4] = [
    ("gfx900", "-global-isel -stop-after=irtranslator"),
    // What GlobalISel cannot select falls back to SelectionDAG.
    ("gfx803", "-global-isel -global-isel-abort=0 -stop-after=finalize-isel"),
    ("gfx900", "-global-isel -global-isel-abort=0 -stop-after=finalize-isel"),
    ("gfx90a", "-stop-after=finalize-isel"),
];

#[derive(Clone, Copy)]
struct Type<'a> {
    name: &'a str,
    count: u32,
    element_bits: u32,
    is_float: bool,
}

impl<'a> Type<'a> {
    fn new(name: &'a str) -> Self {
        let (count, element) = name.trim_matches(['<', '>']).split_once(" x ").unwrap_or(("1", name));
        let element_bits = match element {
            "half" => 16,
            "float" => 32,
            "double" => 64,
            _ => element[1..].parse().unwrap(),
        };
        Self { name, count: count.parse().unwrap(), element_bits, is_float: !element.starts_with('i') }
    }

    fn bits(self) -> u32 {
        self.count * self.element_bits
    }

    fn element_mask(self) -> u128 {
        u128::MAX >> (128 - self.element_bits)
    }

    fn float(self, value: f64) -> u128 {
        match self.element_bits {
            16 => f16::from_f64(value).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        }
    }

    fn is_nan(self, element: u128) -> bool {
        self.is_float && element & (self.element_mask() >> 1) > self.float(f64::INFINITY)
    }

    /// An edge value, a small one or any. LLVM promises little about signalling NaNs, so there are none.
    fn element(self, random: &mut fastrand::Rng) -> u128 {
        let (mask, sign) = (self.element_mask(), 1 << (self.element_bits - 1));
        let element = match (self.is_float, random.u8(..4)) {
            (_, 0) => random.u128(..) & mask,
            (false, 1) => random.choice([0, 1, mask, sign, sign - 1, sign + 1]).unwrap(),
            (false, 2) => random.u128(..u128::from(self.element_bits)),
            (false, _) => (random.u128(..) & mask) >> random.u32(..self.element_bits),
            (true, 1) => {
                let [infinity, one, half] = [f64::INFINITY, 1.0, 0.5].map(|value| self.float(value));
                let edges = [0, 1, one - half, one, half, half - 1, infinity - 1, infinity, infinity + 1];
                random.choice(edges).unwrap() | if random.bool() { sign } else { 0 }
            }
            (true, 2) => self.float(f64::from(random.i32(-20..40)) / 4.0),
            (true, _) => {
                self.float((random.f64() - 0.3) * 2f64.powi(random.i32(..).rem_euclid(self.element_bits as i32)))
            }
        };
        if self.is_nan(element) { self.float(f64::NAN) } else { element }
    }

    fn sample(self, random: &mut fastrand::Rng) -> u128 {
        (0..self.count).map(|index| self.element(random) << (index * self.element_bits)).sum()
    }

    fn same(self, a: u128, b: u128) -> bool {
        (0..self.count).all(|index| {
            let [a, b] = [a, b].map(|value| value >> (index * self.element_bits) & self.element_mask());
            a == b || self.is_nan(a) && self.is_nan(b)
        })
    }
}

struct Case<'a> {
    code: String,
    operand: Type<'a>,
    result: Type<'a>,
    samples: Vec<[u128; 3]>,
}

impl Case<'_> {
    /// Leaves the result in `%bits`, as an integer.
    fn statements(&self) -> String {
        let (first, last) = self.code.split_once("; ").unwrap_or(("", &self.code));
        format!("{first}\n%r = {last}\n%bits = bitcast {} %r to i{}\n", self.result.name, self.result.bits())
    }

    /// A function that stores the result for each sample.
    fn with_constants(&self, index: usize) -> String {
        let mut text = format!("define void @f{index}(ptr %out) {{\n");
        for (number, sample) in self.samples.iter().enumerate() {
            let mut code = self.statements() + &format!("store volatile i{} %bits, ptr %out\n", self.result.bits());
            for name in ["%t", "%r", "%bits"] {
                code = code.replace(name, &format!("%n{number}.{}", &name[1..]));
            }
            for (name, value) in ["%a", "%b", "%c"].into_iter().zip(sample) {
                let unused = 128 - self.operand.bits();
                let signed = (value << unused) as i128 >> unused;
                code = code
                    .replace(name, &format!("bitcast (i{} {signed} to {})", self.operand.bits(), self.operand.name));
            }
            text += &code;
        }
        text + "ret void\n}\n"
    }

    /// A kernel that takes a sample in each lane, or else each sample in turn.
    fn kernel(&self, name: &str, uniform: bool) -> String {
        let mut text =
            format!("define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(4) %in) #0 {{\n");
        text += if uniform {
            "br label %loop\nloop:\n%i = phi i32 [0, %0], [%next, %loop]\n"
        } else {
            "%i = call i32 @llvm.amdgcn.workitem.id.x()\n"
        };
        let (bits, ty) = (self.operand.bits(), self.operand.name);
        for (index, operand) in ["%a", "%b", "%c"].iter().enumerate().filter(|(_, name)| self.code.contains(**name)) {
            writeln!(text, "{operand}.at = getelementptr [3 x i128], ptr addrspace(4) %in, i32 %i, i32 {index}")
                .unwrap();
            writeln!(text, "{operand}.bits = load i{bits}, ptr addrspace(4) {operand}.at, align 16").unwrap();
            writeln!(text, "{operand} = bitcast i{bits} {operand}.bits to {ty}").unwrap();
        }
        text += &self.statements();
        text += "%to = getelementptr i128, ptr addrspace(1) %out, i32 %i\n";
        writeln!(text, "store i{} %bits, ptr addrspace(1) %to, align 16", self.result.bits()).unwrap();
        if uniform {
            writeln!(text, "%next = add i32 %i, 1\n%more = icmp ult i32 %next, {SAMPLES}").unwrap();
            text += "br i1 %more, label %loop, label %end\nend:\n";
        }
        text + "ret void\n}\n"
    }
}

fn cases(family: &str) -> Vec<Case<'static>> {
    let rows = include_str!("operations.txt").lines().skip_while(|line| *line != format!("[{family}]")).skip(1);
    let (mut cases, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
    for row in rows.take_while(|row| !row.is_empty()) {
        let [types, names, code] = row.split(" : ").collect::<Vec<_>>()[..] else { panic!("{row}") };
        for (ty, name) in types.split(", ").flat_map(|ty| names.split(' ').map(move |name| (ty, name))) {
            let (code, result) = code.split_once(" -> ").unwrap_or((code, ty));
            let operand = Type::new(ty);
            let samples = (0..SAMPLES).map(|_| [(); 3].map(|()| operand.sample(&mut random))).collect();
            cases.push(Case {
                code: code.replace("OP", name).replace('T', ty),
                operand,
                result: Type::new(result),
                samples,
            });
        }
    }
    assert!(!cases.is_empty(), "{family}");
    cases
}

/// Each case's results. A sample that gives poison, or does not fold, is replaced by one that has a result.
fn fold(cases: &mut [Case<'_>]) -> Vec<Vec<u128>> {
    let module: String = cases.iter().enumerate().map(|(index, case)| case.with_constants(index)).collect();
    let folded =
        filter("opt-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -passes=instcombine<no-verify-fixpoint> -S", &module);
    let mut stored = folded.lines().filter_map(|line| line.trim().strip_prefix("store volatile ")).map(|store| {
        match store.split([' ', ',']).nth(1)? {
            "true" => Some(1),
            "false" => Some(0),
            number => number.parse::<i128>().ok().map(|number| number as u128),
        }
    });
    let results = cases.iter_mut().map(|case| {
        let pairs = case.samples.iter().copied().zip(stored.by_ref().take(SAMPLES));
        let known: Vec<_> = pairs.filter_map(|(sample, result)| Some((sample, result?))).collect();
        assert!(known.len() >= 4, "opt folds `{}` only {} times", case.code, known.len());
        let results;
        (case.samples, results) = known.into_iter().cycle().take(SAMPLES).unzip();
        results
    });
    results.collect()
}

fn check(family: &str) {
    let mut cases = cases(family);
    let expected = fold(&mut cases);
    let names = |index| [(format!("varying{index}"), false), (format!("uniform{index}"), true)];
    let kernels = cases
        .iter()
        .enumerate()
        .flat_map(|(index, case)| names(index).map(|(name, uniform)| case.kernel(&name, uniform)));
    let module = kernels.collect::<String>() + r#"attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }"#;

    let mut failures = Vec::new();
    for (cpu, flags) in STAGES {
        let compiled = Compiled::new(&module, cpu, flags);
        for (index, (case, expected)) in cases.iter().zip(&expected).enumerate() {
            let input: Vec<_> = case.samples.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
            for (name, _) in names(index) {
                let failure = compiled.run(&name, &input, 16 * SAMPLES).and_then(|output| {
                    let got = output.chunks(16).map(|bytes| u128::from_le_bytes(bytes.try_into().unwrap()));
                    match got
                        .zip(expected)
                        .zip(&case.samples)
                        .find(|((got, expected), _)| !case.result.same(*got, **expected))
                    {
                        Some(((got, expected), sample)) => Err(format!("{sample:x?} gives {got:x}, not {expected:x}")),
                        None => Ok(()),
                    }
                });
                failures.extend(
                    failure.err().map(|failure| format!("`{}` in {name}, {cpu} {flags}: {failure}", case.code)),
                );
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

macro_rules! families {
    ($($name:ident)*) => {$(
        #[test]
        #[ignore = "needs opt-22 and llc-22"]
        fn $name() {
            check(&stringify!($name).replace('_', " "));
        }
    )*};
}

families!(integer_arithmetic integer_bits float_arithmetic conversions amdgcn_intrinsics);
