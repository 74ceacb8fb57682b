// The share of a pixel that a shape covers. `point` is the pixel's centre, seen from the shape's.

#include "kinds.glsl"

layout(constant_id = 0) const bool hard_edges = false;

// For one edge at `inside` pixels, of a shape `thickness` across.
float edge_coverage(float inside, float thickness) {
    if (hard_edges) {
        return inside > 0.0 ? 1.0 : 0.0;
    }
    // A hair steeper than one per pixel, so that interpolation error never tints a whole pixel.
    return clamp(min(inside * 1.002 + 0.5, thickness), 0.0, 1.0);
}

float rect_coverage(vec2 point, vec2 half_size) {
    vec2 inside = half_size - abs(point);
    return edge_coverage(inside.x, 2.0 * half_size.x) * edge_coverage(inside.y, 2.0 * half_size.y);
}

float rounded_coverage(vec2 point, vec2 half_size, float radius) {
    vec2 past = abs(point) - half_size + radius;
    float outside = length(max(past, 0.0)) + min(max(past.x, past.y), 0.0) - radius;
    return edge_coverage(-outside, 2.0 * min(half_size.x, half_size.y));
}

// Divides the ellipse's implicit function by its slope, which is exact for a circle.
float ellipse_coverage(vec2 point, vec2 radii) {
    vec2 unit = max(abs(point), 1e-3) / radii;
    vec2 slope = unit / radii;
    float squared = dot(unit, unit);
    float inside = (sqrt(squared) - squared) * inversesqrt(dot(slope, slope));
    vec2 thickness = min(2.0 * radii, 1.0);
    return edge_coverage(inside, thickness.x * thickness.y);
}

float form_coverage(uint form, vec2 point, vec3 size) {
    if (form == ELLIPSE) {
        return ellipse_coverage(point, size.xy);
    }
    return form == RECT ? rect_coverage(point, size.xy) : rounded_coverage(point, size.xy, size.z);
}

// `outer` and `inner` are the half size and corner radius of the shape and of its hole.
float shape_coverage(uint kind, vec2 point, vec3 outer, vec3 inner) {
    float coverage = form_coverage(kind & 3u, point, outer);
    return kind >= HOLLOW ? max(coverage - form_coverage(kind & 3u, point, inner), 0.0) : coverage;
}
