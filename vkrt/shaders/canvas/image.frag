#version 450
#include "coverage.glsl"
#include "sampling.glsl"
#include "scissor.glsl"
#include "transfer.glsl"

layout(constant_id = 2) const bool nearest = false;
layout(constant_id = 3) const bool straight_alpha = false;
// Only a part of the image is drawn, and its neighbours must not bleed in.
layout(constant_id = 4) const bool part = false;

layout(binding = 0) uniform sampler2D source;

layout(location = 0) in vec4 point_and_uv;
layout(location = 1) flat in vec3 half_size_and_opacity;
layout(location = 2) flat in vec4 uv_limits;

layout(location = 0) out vec4 result;

vec4 sampled(vec2 uv) {
    if (nearest) {
        return nearest_texel(source, uv, straight_alpha);
    }
    vec4 texel = textureLod(source, uv, 0.0);
    bool sampler_suffices = !straight_alpha || texel.a == 1.0 || texel.a == 0.0;
    return sampler_suffices ? premultiplied(texel, straight_alpha) : bilinear(source, uv, true);
}

void main() {
    enforce_scissor();
    vec2 uv = part ? clamp(point_and_uv.zw, uv_limits.xy, uv_limits.zw) : point_and_uv.zw;
    float coverage = rect_coverage(point_and_uv.xy, half_size_and_opacity.xy);
    result = converted(sampled(uv), transfer) * (coverage * half_size_and_opacity.z);
}
