#version 450
layout(local_size_x = 128) in;

struct Particle { vec3 position; float age; vec3 velocity; float hue; };
layout(binding = 0) buffer Particles { Particle particles[]; };
layout(push_constant) uniform Step { float seconds; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= particles.length()) return;
    Particle p = particles[i];
    p.age += seconds;
    // A particle with a negative age waits in the nozzle.
    if (p.age > 0) {
        p.velocity.y -= 9.8 * seconds;
        p.position += p.velocity * seconds;
    }
    if (p.position.y < 0) {
        p.position.y = 0;
        p.velocity.y *= -0.45;
    }
    particles[i] = p;
}
