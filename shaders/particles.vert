#version 450
layout(push_constant) uniform Push { mat4 view; mat4 projection; };

layout(location = 0) in vec3 position;
layout(location = 1) in float age;
layout(location = 2) in float hue;

layout(location = 0) out vec2 corner;
layout(location = 1) out vec3 glow;

void main() {
    corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2 - 1;
    float radius = age > 0 ? 0.025 : 0;
    gl_Position = projection * (view * vec4(position, 1) + vec4(corner * radius, 0, 0));
    glow = mix(vec3(0.3, 0.08, 0.01), vec3(0.01, 0.1, 0.4), hue);
}
