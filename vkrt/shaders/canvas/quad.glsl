// See src/canvas/frame/quad.rs.
struct Quad {
    vec4 axes;
    vec2 center;
    uint tag;
    uint paint;
    vec4 params;
    vec4 color;
};

// Flat inputs cost a fragment as much as interpolated ones, so a colour travels as two.
uvec2 pack_color(vec4 color) {
    return uvec2(packHalf2x16(color.rg), packHalf2x16(color.ba));
}

// The distances from the centre of a parallelogram to its sides, in pixels.
vec2 half_size_of(vec4 axes) {
    float area = abs(axes.x * axes.w - axes.y * axes.z);
    return area * inversesqrt(vec2(dot(axes.zw, axes.zw), dot(axes.xy, axes.xy)));
}

vec2 place(vec4 axes, vec2 center, vec2 point) {
    return center + axes.xy * point.x + axes.zw * point.y;
}

// A sliver of a pixel in multiples of the axes. It settles centres that fall exactly between two texels.
vec2 nearest_bias(vec2 half_size) {
    return 1.0 / (256.0 * half_size);
}
