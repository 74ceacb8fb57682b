//! Lights, which the lit material reflects diffusely.

use glam::Vec3;

/// A light that a node holds. Its colour is linear, and may exceed 1. Hiding the node turns it off.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Light {
    /// Reaches every surface equally.
    Ambient {
        /// What a white surface shows.
        color: Vec3,
    },
    /// Parallel rays, as from the sun.
    Directional {
        /// The way that the rays travel, in the node's space.
        direction: Vec3,
        /// What a white surface that faces the light shows.
        color: Vec3,
    },
    /// Shines from the node's origin, and falls off with the square of the distance.
    Point {
        /// What a white surface that faces the light shows at a distance of 1.
        color: Vec3,
    },
}

impl Light {
    /// A white [`Light::Ambient`].
    pub const fn ambient(intensity: f32) -> Self {
        Self::Ambient { color: Vec3::splat(intensity) }
    }

    /// A white [`Light::Directional`].
    pub fn directional(direction: impl Into<Vec3>, intensity: f32) -> Self {
        Self::Directional { direction: direction.into(), color: Vec3::splat(intensity) }
    }

    /// A white [`Light::Point`].
    pub const fn point(intensity: f32) -> Self {
        Self::Point { color: Vec3::splat(intensity) }
    }
}
