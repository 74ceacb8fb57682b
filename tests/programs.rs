//! Seeded random programs, against a model on the CPU.

mod common;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::ops::Range;
use vkrt::{Buffer, Commands, Error, Gpu, Memory, Readback, Recording, Result, kernel};

#[kernel(glsl = r#"#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer From { uint from[]; };
    layout(binding = 1) buffer To { uint to[]; };
    layout(binding = 2) uniform Salt { uint salt; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        // Reading backwards makes an invocation depend on one far from it.
        if (i < to.length()) to[i] = to[i] * 31u + from[from.length() - 1 - i] + salt;
    }"#)]
struct Mix {
    from: Buffer<u32>,
    to: Buffer<u32>,
    #[uniform]
    salt: u32,
}

const SLOTS: usize = 4;
/// Ranges are in blocks of 256 bytes, which every device can bind.
const BLOCK: usize = 64;
const BLOCKS: usize = 96;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Mix,
    Copy,
    Fill,
    Write,
    Read,
}

/// `to` and `from` are a slot and a first block.
#[derive(Clone, Copy, Debug)]
struct Op {
    kind: Kind,
    to: (usize, usize),
    from: (usize, usize),
    len: usize,
    salt: u32,
}

#[derive(Clone, Debug)]
enum Step {
    Now(Op),
    Record(usize, Op),
    Submit(usize),
    Finish(usize),
    Discard(usize),
    Replay,
    Replace(usize, Memory),
    Flush,
    Wait,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let kind = prop::sample::select(&[
        Kind::Mix,
        Kind::Mix,
        Kind::Mix,
        Kind::Copy,
        Kind::Fill,
        Kind::Write,
        Kind::Read,
    ]);
    let place = || (0..SLOTS, prop_oneof![0..3usize, 0..BLOCKS]);
    let len = prop_oneof![0..200usize, 0..BLOCKS * BLOCK];
    let op = (kind, place(), place(), len, any::<u32>()).prop_map(|(kind, to, from, len, salt)| Op {
        kind,
        to,
        from,
        len: len.min((BLOCKS - to.1.max(from.1)) * BLOCK),
        salt,
    });
    let memory = prop::sample::select(&[Memory::Device, Memory::Device, Memory::Upload, Memory::Host]);
    let step = prop_oneof![
        12 => op.clone().prop_map(Step::Now),
        16 => (0..2usize, op).prop_map(|(list, op)| Step::Record(list, op)),
        2 => (0..2usize).prop_map(Step::Submit),
        1 => (0..2usize).prop_map(Step::Finish),
        1 => (0..2usize).prop_map(Step::Discard),
        2 => Just(Step::Replay),
        1 => (0..SLOTS, memory).prop_map(|(slot, memory)| Step::Replace(slot, memory)),
        1 => prop_oneof![Just(Step::Flush), Just(Step::Wait)],
    ];
    prop::collection::vec(step, 1..120)
}

impl Op {
    fn range(&self, (_, block): (usize, usize)) -> Range<usize> {
        block * BLOCK..block * BLOCK + self.len
    }

    fn data(&self) -> Vec<u32> {
        common::noise(self.salt).take(self.len).collect()
    }

    fn overlaps(&self) -> bool {
        let (to, from) = (self.range(self.to), self.range(self.from));
        matches!(self.kind, Kind::Mix | Kind::Copy)
            && self.to.0 == self.from.0
            && to.start.max(from.start) < to.end.min(from.end)
    }

    /// Applies it to the model, whose buffers its slots must name, and returns what it wrote or read.
    fn model(&self, buffers: &mut [Vec<u32>]) -> Vec<u32> {
        let from = buffers[self.from.0][self.range(self.from)].to_vec();
        let to = &mut buffers[self.to.0][self.range(self.to)];
        match self.kind {
            Kind::Mix => {
                for (to, from) in to.iter_mut().zip(from.iter().rev()) {
                    *to = to.wrapping_mul(31).wrapping_add(*from).wrapping_add(self.salt);
                }
            }
            Kind::Copy => to.copy_from_slice(&from),
            Kind::Fill => to.fill(self.salt),
            Kind::Write => to.copy_from_slice(&self.data()),
            Kind::Read => {}
        }
        to.to_vec()
    }
}

type Recorded = Vec<(Op, Option<Readback<u32>>)>;

struct Machine<'a> {
    gpu: &'a Gpu,
    /// Each live buffer, with its place in `model`, which also keeps those that were dropped.
    slots: Vec<(Buffer<u32>, usize)>,
    model: Vec<Vec<u32>>,
    lists: [Option<(Commands, Recorded)>; 2],
    recording: Option<(Recording, Recorded)>,
}

impl Machine<'_> {
    fn slice(&self, op: &Op, place: (usize, usize)) -> Result<Buffer<u32>> {
        self.slots[place.0].0.slice(op.range(place))
    }

    fn in_model(&self, op: Op) -> Op {
        Op { to: (self.slots[op.to.0].1, op.to.1), from: (self.slots[op.from.0].1, op.from.1), ..op }
    }

    fn record(&self, cmd: &mut Commands, op: Op) -> Result<Option<Readback<u32>>> {
        let (from, to) = (self.slice(&op, op.from)?, self.slice(&op, op.to)?);
        match op.kind {
            Kind::Mix => cmd.dispatch(&Mix { from, to, salt: op.salt }, op.len)?,
            Kind::Copy => cmd.copy(&from, &to)?,
            Kind::Fill => cmd.fill(&to, op.salt)?,
            Kind::Write => cmd.write(&to, &op.data())?,
            Kind::Read => return cmd.read(&to).map(Some),
        }
        Ok(None)
    }

    fn now(&mut self, op: Op) -> Result<()> {
        let (from, to) = (self.slice(&op, op.from)?, self.slice(&op, op.to)?);
        match op.kind {
            Kind::Mix => self.gpu.run(&Mix { from, to, salt: op.salt }, op.len)?,
            Kind::Write => to.write(&op.data())?,
            Kind::Fill => to.map_mut()?.fill(op.salt),
            Kind::Read => assert!(to.to_vec()? == self.in_model(op).model(&mut self.model), "{op:?}"),
            Kind::Copy => {
                let mut cmd = self.gpu.commands()?;
                cmd.copy(&from, &to)?;
                cmd.submit()?;
            }
        }
        self.in_model(op).model(&mut self.model);
        Ok(())
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        match *step {
            Step::Now(op) if op.overlaps() => drop(assert_error!(self.now(op), Error::Overlap { .. })),
            Step::Now(op) => self.now(op)?,
            Step::Record(list, op) => {
                let open = self.lists[list].take();
                let (mut cmd, mut ops) =
                    open.map_or_else(|| self.gpu.commands().map(|cmd| (cmd, Vec::new())), Ok)?;
                match self.record(&mut cmd, op) {
                    refused if op.overlaps() => drop(assert_error!(refused, Error::Overlap { .. })),
                    recorded => ops.push((self.in_model(op), recorded?)),
                }
                self.lists[list] = Some((cmd, ops));
            }
            Step::Submit(list) => {
                let Some((cmd, ops)) = self.lists[list].take() else { return Ok(()) };
                cmd.submit()?;
                settle(&ops, &mut self.model)?;
            }
            Step::Finish(list) => {
                let Some((cmd, ops)) = self.lists[list].take() else { return Ok(()) };
                self.recording = Some((cmd.finish()?, ops));
            }
            Step::Replay => {
                let Some((recording, ops)) = &self.recording else { return Ok(()) };
                recording.submit()?;
                settle(ops, &mut self.model)?;
            }
            Step::Discard(list) => self.lists[list] = None,
            Step::Replace(slot, memory) => self.slots[slot] = self.fresh(memory)?,
            Step::Flush => self.gpu.flush()?,
            Step::Wait => self.gpu.wait()?,
        }
        Ok(())
    }

    fn fresh(&mut self, memory: Memory) -> Result<(Buffer<u32>, usize)> {
        self.model.push(vec![0; BLOCKS * BLOCK]);
        Ok((Buffer::zeroed_in(self.gpu, BLOCKS * BLOCK, memory)?, self.model.len() - 1))
    }
}

/// Applies submitted commands to the model, and checks what they read back.
fn settle(ops: &Recorded, model: &mut [Vec<u32>]) -> Result<()> {
    for (op, readback) in ops {
        let expected = op.model(model);
        if let Some(readback) = readback {
            assert!(readback.to_vec()? == expected, "{op:?}");
        }
    }
    Ok(())
}

fn run(gpu: &Gpu, steps: &[Step]) -> Result<()> {
    let mut machine =
        Machine { gpu, slots: Vec::new(), model: Vec::new(), lists: [None, None], recording: None };
    machine.slots = (0..SLOTS).map(|_| machine.fresh(Memory::Device)).collect::<Result<_>>()?;
    steps.iter().try_for_each(|step| machine.step(step))?;
    for (buffer, place) in &machine.slots {
        assert!(buffer.to_vec()? == machine.model[*place], "buffer {place} ends wrong");
    }
    Ok(())
}

#[test]
fn random_programs_agree_with_the_model() {
    common::on_both_descriptor_paths(|gpu| {
        let config = Config {
            cases: 100,
            rng_seed: RngSeed::Fixed(2027),
            failure_persistence: None,
            ..Config::default()
        };
        TestRunner::new(config).run(&steps(), |steps| Ok(run(gpu, &steps)?)).unwrap();
        gpu.wait()?;
        let memory = gpu.memory_report();
        assert_eq!(memory.used_bytes, memory.staging_bytes, "dropped buffers were not freed");
        Ok(())
    });
}
