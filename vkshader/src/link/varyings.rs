//! The order of a raster's stages, and what each hands to the next.

use super::LinkError;
use crate::{Interface, Scalar, Slot, Stage, Type, Varying};

/// Whether it is a fragment stage that a full-screen triangle can feed: one that reads at most a
/// `vec2` at location 0.
pub fn suits_full_screen(interface: &Interface) -> bool {
    let is_uv = |input: &Varying| {
        (input.location, input.component) == (0, 0) && input.ty == Type::Vector(Scalar::F32, 2)
    };
    interface.stage == Stage::Fragment && interface.inputs.iter().all(is_uv)
}

/// Checks that the stages make a pipeline, and that each one's inputs are the outputs of the one before.
pub(super) fn check(stages: &[&Interface]) -> Result<(), LinkError> {
    let has = |stage| stages.iter().any(|interface| interface.stage == stage);
    for &[before, after] in stages.array_windows() {
        if before.stage == after.stage {
            return Err(LinkError::Repeated { stage: after.stage });
        }
        for stage in [before.stage, after.stage] {
            let partner = match stage {
                Stage::TessellationControl => Stage::TessellationEvaluation,
                Stage::TessellationEvaluation => Stage::TessellationControl,
                _ => Stage::Vertex,
            };
            if let Some(missing) = [partner, Stage::Vertex].into_iter().find(|&needed| !has(needed)) {
                return Err(LinkError::Incomplete { stage, missing });
            }
        }
    }
    for &[before, after] in stages.array_windows() {
        for input in &after.inputs {
            input.slots.iter().try_for_each(|slot| check_slot(before, after.stage, input, slot))?;
        }
    }
    Ok(())
}

fn check_slot(before: &Interface, stage: Stage, input: &Varying, slot: &Slot) -> Result<(), LinkError> {
    let overlaps = |other: &Slot| {
        other.location == slot.location
            && other.component < slot.component + slot.len
            && slot.component < other.component + other.len
    };
    let output = before.outputs.iter().find(|output| output.slots.iter().any(overlaps));
    let (before, location) = (before.stage, slot.location);
    match output.filter(|output| output.used || !input.used) {
        Some(output) if output.slots.contains(slot) && output.patch == input.patch => Ok(()),
        Some(output) => {
            Err(LinkError::Mistyped { stage, before, input: spell(input), output: spell(output), location })
        }
        None => Err(LinkError::Unwritten { stage, before, input: spell(input), location }),
    }
}

fn spell(varying: &Varying) -> String {
    format!("{} {} {}", if varying.patch { "patch" } else { "" }, varying.ty, varying.name).trim().into()
}

pub(super) fn vertex_inputs(vertex: &Interface) -> Result<Vec<Varying>, LinkError> {
    match vertex.inputs.iter().find(|input| input.component > 0) {
        Some(input) => Err(LinkError::SharedLocation { input: spell(input) }),
        None => Ok(vertex.inputs.clone()),
    }
}

pub(super) fn colour_outputs(fragment: &Interface) -> Vec<Slot> {
    let first_sources = fragment.outputs.iter().filter(|output| output.index == 0);
    let mut slots: Vec<Slot> = first_sources.flat_map(|output| output.slots.iter().copied()).collect();
    // Where several share a location, the one that holds alpha stands for them.
    slots.sort_by_key(|slot| (slot.location, !slot.has_fourth_component()));
    slots.dedup_by_key(|slot| slot.location);
    slots
}
