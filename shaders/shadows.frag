#version 450
layout(binding = 0) uniform sampler2DShadow shadow_map;
layout(binding = 1) uniform Surface { mat4 sun_proj_view; vec3 towards_sun; vec3 albedo; };

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;

layout(location = 0) out vec4 color;

void main() {
    vec3 normal = normalize(world_normal);
    // Looking the point up a little above the surface keeps the surface from shading itself.
    vec3 from_sun = (sun_proj_view * vec4(world_position + normal * 0.025, 1)).xyz;
    float sunny = texture(shadow_map, vec3(from_sun.xy * 0.5 + 0.5, from_sun.z));
    color = vec4(albedo * (0.15 + 0.85 * sunny * max(dot(normal, towards_sun), 0)), 1);
}
