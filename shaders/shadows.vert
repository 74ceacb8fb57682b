#version 450
layout(push_constant) uniform Push { mat4 proj_view; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 3) in mat4 pose;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;

void main() {
    vec4 world = pose * vec4(position, 1);
    gl_Position = proj_view * world;
    world_position = world.xyz;
    world_normal = transpose(inverse(mat3(pose))) * normal;
}
