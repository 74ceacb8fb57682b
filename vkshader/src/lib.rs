//! GLSL to SPIR-V to a description of its interface.
