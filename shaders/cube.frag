#version 450
layout(location = 0) in vec3 own_normal;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec4 color;

const vec3 TOWARDS_LIGHT = normalize(vec3(1, 3, 2));

void main() {
    ivec2 square = ivec2(clamp(uv * 4, 0, 3));
    float checker = (square.x + square.y) % 2 == 0 ? 1 : 0.45;
    float light = 0.25 + 0.75 * max(dot(normalize(world_normal), TOWARDS_LIGHT), 0);
    color = vec4((own_normal * 0.45 + 0.45) * checker * light, 1);
}
