#version 450
// Edit this while `scripts/run live` is running.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) writeonly uniform image2D picture;
layout(push_constant) uniform Push { float seconds; };

const int SOURCES = 3;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(picture);
    if (any(greaterThanEqual(pixel, size))) return;
    vec2 point = (2.0 * pixel - size) / size.y;

    float height = 0.0;
    for (int source = 0; source < SOURCES; source++) {
        float angle = 6.2832 * source / SOURCES;
        height += sin(30.0 * distance(point, 0.5 * vec2(cos(angle), sin(angle))) - seconds) / SOURCES;
    }
    imageStore(picture, pixel, vec4(mix(vec3(0.02, 0.1, 0.3), vec3(0.7, 0.95, 1.0), 0.5 + 0.5 * height), 1));
}
