//! The shaders of the built-in materials, and the nodes and lights as they read them.

use super::pictures::BANK;
use crate::scene::nodes::{Nodes, Resolved};
use crate::scene::{Light, Scene, Space, Vertex, Vertex2D};
use crate::{Buffer, Draw, Pass, ResourceArray, Result, Texture};
use glam::{Mat4, UVec4, Vec3, Vec4};

#[crate::push]
#[derive(Clone, Copy)]
pub(in crate::scene) struct Params {
    pub proj_view: Mat4,
    pub ambient: Vec3,
    pub light_count: u32,
    pub cutoff: f32,
}

/// A node's world pose. The bottom row of an affine matrix says nothing, so the material rides there:
/// red, green and blue, then alpha with the texture's place in its bank for its last bits. A custom
/// material's is (0, 0, 0, 1), which leaves a true [`Instance`](crate::scene::Instance).
#[crate::data]
pub(in crate::scene) struct Placed {
    x_and_red: Vec4,
    y_and_green: Vec4,
    z_and_blue: Vec4,
    origin_and_alpha: UVec4,
}

impl Placed {
    #[inline(always)]
    pub fn new(nodes: &Nodes, &Resolved { world, painter, .. }: &Resolved) -> Self {
        let (color, texture) = (nodes.color[painter as usize], nodes.own[painter as usize].texture);
        let alpha = f32::from_bits(coarse(color.w).to_bits() | (texture % BANK));
        Self {
            x_and_red: world.x_axis.extend(color.x),
            y_and_green: world.y_axis.extend(color.y),
            z_and_blue: world.z_axis.extend(color.z),
            origin_and_alpha: bytemuck::cast(world.translation.extend(alpha)),
        }
    }
}

/// An alpha as the shaders get it.
#[inline]
pub(super) fn coarse(alpha: f32) -> f32 {
    f32::from_bits(alpha.to_bits() / BANK * BANK)
}

#[crate::data]
pub(in crate::scene) struct Lamp {
    place: Vec4,
    color: Vec4,
}

/// Writes the lights that are on to `lamps`, which has room for all, except the ambient ones. Returns
/// how many it wrote, and the sum of the others.
pub(super) fn gather_lights<S: Space>(scene: &Scene<S>, lamps: &mut [Lamp]) -> (u32, Vec3) {
    let (mut count, mut ambient) = (0, Vec3::ZERO);
    let lights = scene.lights.iter().map(|(&slot, light)| (scene.nodes.resolve(slot), light));
    for (node, light) in lights.filter(|(node, _)| !node.hidden) {
        let (place, color) = match *light {
            Light::Ambient { color } => {
                ambient += color;
                continue;
            }
            Light::Directional { direction, color } => {
                (node.world.transform_vector3(-direction).normalize_or_zero().extend(0.0), color)
            }
            Light::Point { color } => (node.world.translation.extend(1.0), color),
        };
        lamps[count as usize] = Lamp { place, color: color.extend(0.0) };
        count += 1;
    }
    (count, ambient)
}

/// A vertex that the built-in materials can draw.
pub(in crate::scene) trait Drawable: bytemuck::Pod {
    fn draw(pass: &mut Pass<'_>, inputs: Inputs<'_>, draw: Draw<'_, Self>) -> Result<()>;
}

/// Declares the shaders' inputs, and the same fields as a raster for each kind of vertex.
macro_rules! builtin {
    ($($(#[$kind:meta])? $field:ident: $type:ty,)*) => {
        pub(in crate::scene) struct Inputs<'a> { $(pub $field: $type,)* }

        #[crate::raster("scene/builtin.vert", "scene/builtin.frag", vertex = Vertex)]
        struct Builtin<'a> { $($(#[$kind])? $field: $type,)* }

        #[crate::raster("scene/builtin.vert", "scene/builtin.frag", vertex = Vertex2D, define(FLAT))]
        struct Builtin2D<'a> { $($(#[$kind])? $field: $type,)* }

        impl Drawable for Vertex {
            #[inline]
            fn draw(pass: &mut Pass<'_>, inputs: Inputs<'_>, draw: Draw<'_, Self>) -> Result<()> {
                pass.draw(&Builtin { $($field: inputs.$field,)* }, draw)
            }
        }

        impl Drawable for Vertex2D {
            #[inline]
            fn draw(pass: &mut Pass<'_>, inputs: Inputs<'_>, draw: Draw<'_, Self>) -> Result<()> {
                pass.draw(&Builtin2D { $($field: inputs.$field,)* }, draw)
            }
        }
    };
}

builtin! {
    #[push] params: Params,
    #[spec] lit: bool,
    #[spec] textured: bool,
    #[spec] colored: bool,
    #[spec] points: bool,
    #[spec] masked: bool,
    #[spec] blended: bool,
    #[spec] picture_count: u32,
    pictures: &'a ResourceArray<Texture>,
    lamps: &'a Buffer<Lamp>,
    colors: &'a Buffer<Vec4>,
    nodes: &'a Buffer<Placed>,
}
