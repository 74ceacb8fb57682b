#version 450
// Reads a picture as linear light with sRGB's primaries, and writes it as an output wants it.

layout(constant_id = 0) const bool NEAREST = false;
layout(constant_id = 1) const bool GREY = false;
layout(constant_id = 2) const bool DECODE_SRGB = false;
layout(constant_id = 3) const bool OPAQUE = true;
layout(constant_id = 4) const uint CURVE = 0;
const uint SRGB = 1, PQ = 2;

layout(binding = 0) uniform sampler2D picture;
// To the output's primaries, scaled so that 1 is the top of its curve.
layout(push_constant) uniform Push { mat3 to_output; };

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// IEC 61966-2-1.
vec3 from_srgb(vec3 v) {
    return mix(v / 12.92, pow((max(v, 0.0) + 0.055) / 1.055, vec3(2.4)), greaterThan(v, vec3(0.04045)));
}

vec3 to_srgb(vec3 light) {
    return mix(light * 12.92, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, greaterThan(light, vec3(0.0031308)));
}

// SMPTE ST 2084, where 1 is 10,000 nits.
vec3 to_pq(vec3 light) {
    vec3 y = pow(light, vec3(2610.0 / 16384.0));
    return pow((3424.0 / 4096.0 + 2413.0 / 128.0 * y) / (1.0 + 2392.0 / 128.0 * y), vec3(2523.0 / 32.0));
}

const float LARGEST_HALF = 65504.0;

void main() {
    vec4 texel;
    if (NEAREST) {
        ivec2 size = textureSize(picture, 0);
        texel = texelFetch(picture, clamp(ivec2(uv * vec2(size)), ivec2(0), size - 1), 0);
    } else {
        texel = texture(picture, uv);
    }
    vec3 light = GREY ? texel.rrr : texel.rgb;
    if (DECODE_SRGB) light = from_srgb(light);
    // In the matrix, one channel that is not finite would spoil the other two.
    light = clamp(mix(light, vec3(0.0), isnan(light)), -LARGEST_HALF, LARGEST_HALF);
    light = clamp(to_output * light, -LARGEST_HALF, LARGEST_HALF);
    if (CURVE == SRGB) light = to_srgb(clamp(light, 0.0, 1.0));
    if (CURVE == PQ) light = to_pq(clamp(light, 0.0, 1.0));
    color = vec4(light, OPAQUE ? 1.0 : texel.a);
}
