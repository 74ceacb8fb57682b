#version 450
#include "coverage.glsl"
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

vec4 premultiplied(vec4 texel) {
    return straight_alpha ? vec4(texel.rgb * texel.a, texel.a) : texel;
}

vec4 fetch(vec2 texel, vec2 size) {
    return premultiplied(texelFetch(source, ivec2(clamp(texel, vec2(0.0), size - 1.0)), 0));
}

vec4 filtered(vec2 uv) {
    vec4 texel = textureLod(source, uv, 0.0);
    if (!straight_alpha || texel.a == 1.0 || texel.a == 0.0) {
        return premultiplied(texel);
    }
    // The sampler would mix in the colour of transparent texels.
    vec2 size = textureSize(source, 0), at = uv * size - 0.5, low = floor(at), weight = at - low;
    return mix(
        mix(fetch(low, size), fetch(low + vec2(1.0, 0.0), size), weight.x),
        mix(fetch(low + vec2(0.0, 1.0), size), fetch(low + 1.0, size), weight.x),
        weight.y);
}

void main() {
    enforce_scissor();
    vec2 uv = part ? clamp(point_and_uv.zw, uv_limits.xy, uv_limits.zw) : point_and_uv.zw;
    vec2 size = textureSize(source, 0);
    vec4 texel = nearest ? fetch(uv * size, size) : filtered(uv);
    float coverage = rect_coverage(point_and_uv.xy, half_size_and_opacity.xy);
    result = to_target(texel) * (coverage * half_size_and_opacity.z);
}
