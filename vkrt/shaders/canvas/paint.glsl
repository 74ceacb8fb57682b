// A solid colour or a gradient, premultiplied. src/canvas/frame/ink.rs lays the gradients out.

#include "transfer.glsl"

layout(binding = 0) readonly buffer Gradients { vec4 gradients[]; };

const float RADIAL = 1.0, SWEEP = 2.0, REPEAT = 1.0, REFLECT = 2.0;

// The last circle through `p` among those at (t * shift, 0) with radius start + t * growth.
bool radial_offset(vec2 p, float shift, float start, float growth, out float t) {
    float a = shift * shift - growth * growth;
    float b = p.x * shift + start * growth;
    float c = dot(p, p) - start * start;
    if (abs(a) < 1e-6) {
        t = c / (2.0 * b);
        return b != 0.0 && start + t * growth >= 0.0;
    }
    float discriminant = b * b - a * c;
    float root = sqrt(max(discriminant, 0.0)) * sign(a);
    t = (b + root) / a;
    if (start + t * growth < 0.0) {
        t = (b - root) / a;
    }
    return discriminant >= 0.0 && start + t * growth >= -1e-5;
}

vec4 gradient_color(uint at, vec2 pixel) {
    vec4 axes = gradients[at], head = gradients[at + 1], shape = gradients[at + 2];
    vec2 p = axes.xy * pixel.x + axes.zw * pixel.y + head.xy;
    float t = p.x;
    if (shape.w == RADIAL) {
        if (!radial_offset(p, shape.x, shape.y, shape.z, t)) {
            return vec4(0.0);
        }
    } else if (shape.w == SWEEP) {
        t = (mod(atan(p.y, p.x), 6.28318531) - shape.x) * shape.y;
    }
    t = head.z == REPEAT ? fract(t) : head.z == REFLECT ? abs(mod(t + 1.0, 2.0) - 1.0) : t;

    // Each span is (start, 1 / length), then its two colours. Finds the last that starts by t.
    uint span = at + 3;
    for (uint count = uint(head.w); count > 1; count -= count / 2) {
        uint middle = span + count / 2 * 3;
        span = gradients[middle].x <= t ? middle : span;
    }
    vec4 range = gradients[span];
    vec4 color = mix(gradients[span + 1], gradients[span + 2], clamp((t - range.x) * range.y, 0.0, 1.0));
    return converted(range.z != 0.0 ? vec4(color.rgb * color.a, color.a) : color, transfer);
}

// `ink` is a packed colour, or the place of a gradient.
vec4 paint_color(uvec2 ink, bool gradient, vec2 pixel) {
    return gradient ? gradient_color(ink.x, pixel) : vec4(unpackHalf2x16(ink.x), unpackHalf2x16(ink.y));
}
