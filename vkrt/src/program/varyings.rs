//! The device's limits on what each graphics stage takes in and hands on.

use crate::error::{Result, check_limit};
use crate::layout::{Stage, StageDesc};
use ash::vk;

pub(super) fn check(stage: &StageDesc, limits: &vk::PhysicalDeviceLimits) -> Result<()> {
    let (inputs, outputs) = (stage.input_components, stage.output_components);
    let locations = |components: u32| components.div_ceil(4);
    let rows = match stage.stage {
        Stage::Compute => return Ok(()),
        Stage::Vertex => [
            ("maxVertexInputAttributes", locations(inputs), limits.max_vertex_input_attributes),
            ("maxVertexOutputComponents", outputs, limits.max_vertex_output_components),
        ],
        Stage::TessellationControl => [
            (
                "maxTessellationControlPerVertexInputComponents",
                inputs,
                limits.max_tessellation_control_per_vertex_input_components,
            ),
            (
                "maxTessellationControlPerVertexOutputComponents",
                outputs,
                limits.max_tessellation_control_per_vertex_output_components,
            ),
        ],
        Stage::TessellationEvaluation => [
            (
                "maxTessellationEvaluationInputComponents",
                inputs,
                limits.max_tessellation_evaluation_input_components,
            ),
            (
                "maxTessellationEvaluationOutputComponents",
                outputs,
                limits.max_tessellation_evaluation_output_components,
            ),
        ],
        Stage::Geometry => [
            ("maxGeometryInputComponents", inputs, limits.max_geometry_input_components),
            ("maxGeometryOutputComponents", outputs, limits.max_geometry_output_components),
        ],
        Stage::Fragment => [
            ("maxFragmentInputComponents", inputs, limits.max_fragment_input_components),
            ("maxFragmentOutputAttachments", locations(outputs), limits.max_fragment_output_attachments),
        ],
    };
    rows.into_iter().try_for_each(|(limit, asked, allowed)| check_limit(limit, asked, allowed))
}
