// Reads an image as premultiplied colour.

vec4 premultiplied(vec4 texel, bool straight_alpha) {
    return straight_alpha ? vec4(texel.rgb * texel.a, texel.a) : texel;
}

vec4 fetch(sampler2D image, vec2 texel, bool straight_alpha) {
    ivec2 inside = ivec2(clamp(texel, vec2(0.0), vec2(textureSize(image, 0) - 1)));
    return premultiplied(texelFetch(image, inside, 0), straight_alpha);
}

vec4 nearest_texel(sampler2D image, vec2 uv, bool straight_alpha) {
    return fetch(image, uv * textureSize(image, 0), straight_alpha);
}

// Unlike a sampler, it never mixes in the colour of transparent texels.
vec4 bilinear(sampler2D image, vec2 uv, bool straight_alpha) {
    vec2 at = uv * textureSize(image, 0) - 0.5, low = floor(at), weight = at - low;
    return mix(
        mix(fetch(image, low, straight_alpha), fetch(image, low + vec2(1.0, 0.0), straight_alpha), weight.x),
        mix(fetch(image, low + vec2(0.0, 1.0), straight_alpha), fetch(image, low + 1.0, straight_alpha), weight.x),
        weight.y);
}
