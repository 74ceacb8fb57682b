#version 450
layout(push_constant) uniform Push { mat4 ProjViewPose; mat4 Pose; };

layout(location = 0) in vec3 pos;
layout(location = 1) in vec3 nor;
layout(location = 2) in vec2 tex;

layout(location = 0) out vec3 own_normal;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 uv;

void main() {
    gl_Position = ProjViewPose * vec4(pos, 1);
    own_normal = nor;
    world_normal = transpose(inverse(mat3(Pose))) * nor;
    uv = tex;
}
