// Complex numbers, as vec2(real, imaginary).

vec2 complex_mul(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

float complex_norm_squared(vec2 z) {
    return dot(z, z);
}
