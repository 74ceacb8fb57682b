//! How meshes look: the built-in materials, and a user's own shaders.

use super::shared::Shared;
use super::{Space, Space2D, Space3D, View};
use crate::{Buffer, Draw, Pass, Raster, Result, Texture};
use glam::{Mat4, Vec4};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

/// The linear colour for an opaque sRGB one, written as `0xRRGGBB`.
pub fn srgb(hex: u32) -> Vec4 {
    let [_, r, g, b] = hex.to_be_bytes().map(|byte| match f32::from(byte) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    });
    Vec4::new(r, g, b, 1.0)
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// A built-in material draws nothing where alpha is below this, and is opaque elsewhere.
    Mask(f32),
    /// Coverage. In 3D such nodes are drawn last, from back to front, and write no depth.
    Blend,
}

/// The push constants that [`Material::per_node`] supplies.
#[crate::push]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Poses {
    /// From the node's space to clip space.
    pub proj_view_pose: Mat4,
    /// From the node's space to the world's.
    pub pose: Mat4,
}

/// The instance that [`Material::instanced`] supplies, for `in mat4 pose`.
#[crate::vertex]
#[derive(Debug, Default, PartialEq)]
pub struct Instance {
    /// From the node's space to the world's.
    pub pose: Mat4,
}

/// Some nodes with one mesh, in both of the forms that a custom material can take them.
pub(super) struct Group<'a, V> {
    pub mesh: Draw<'a, V>,
    pub view: &'a View,
    pub instances: &'a Buffer<Instance>,
    pub range: Range<u32>,
    pub poses: &'a mut dyn Iterator<Item = Mat4>,
}

/// Draws a group, and tells how many draws that took.
type Custom<V> = dyn Fn(&mut Pass<'_>, Group<'_, V>) -> Result<usize> + Send + Sync;

/// A texture that a table can hold.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Picture(pub Texture);

impl Eq for Picture {}

impl Hash for Picture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.raw().hash(state);
    }
}

/// All of a material but its colour and its texture, which can differ within a draw.
#[derive(Clone, Debug)]
pub(super) struct Style<S: Space> {
    pub custom: Option<Shared<Custom<S::Vertex>>>,
    pub alpha: Alpha,
    pub lit: bool,
    pub double_sided: bool,
    pub unbounded: bool,
}

impl<S: Space> Style<S> {
    /// Whether its nodes must be drawn in order.
    #[inline]
    pub fn sorted(&self) -> bool {
        S::FLAT || matches!(self.alpha, Alpha::Blend)
    }

    pub fn cutoff(&self) -> Option<f32> {
        if let Alpha::Mask(cutoff) = self.alpha { Some(cutoff) } else { None }
    }

    fn identity(&self) -> impl Eq + Hash {
        let flags = [self.alpha == Alpha::Blend, self.lit, self.double_sided, self.unbounded];
        (self.custom.as_ref().map(Shared::address), self.cutoff().map(f32::to_bits), flags)
    }
}

impl<S: Space> PartialEq for Style<S> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<S: Space> Eq for Style<S> {}

impl<S: Space> Hash for Style<S> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// How a mesh is shaded. Nodes that share a mesh are drawn together if their materials differ only in
/// colour and texture, or are clones of one custom material.
#[derive(Clone, Debug, PartialEq)]
pub struct Material<S: Space = Space3D> {
    pub(super) color: Vec4,
    pub(super) texture: Option<Picture>,
    pub(super) style: Style<S>,
}

/// A material of a 2D scene.
pub type Material2D = Material<Space2D>;

impl Material<Space3D> {
    /// Reflects the scene's [lights](super::Light) diffusely, in this linear RGBA colour. It is
    /// blended if its alpha is below 1.
    pub fn lit(color: impl Into<Vec4>) -> Self {
        let mut material = Self::unlit(color);
        material.style.lit = true;
        material
    }

    /// Draws back faces too. A lit material turns their normals round.
    #[must_use]
    pub fn double_sided(mut self) -> Self {
        self.style.double_sided = true;
        self
    }

    /// Draws its nodes even when their meshes' bounds are out of view, for a shader that moves
    /// vertices beyond them.
    #[must_use]
    pub fn unbounded(mut self) -> Self {
        self.style.unbounded = true;
        self
    }
}

impl<S: Space> Material<S> {
    /// Shows this linear RGBA colour, whatever the lights. It is blended if its alpha is below 1,
    /// and always in 2D.
    pub fn unlit(color: impl Into<Vec4>) -> Self {
        let color = color.into();
        let alpha = if S::FLAT || color.w < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        let style = Style { custom: None, alpha, lit: false, double_sided: false, unbounded: false };
        Self { color, texture: None, style }
    }

    /// Draws each node by itself, with the `#[raster]` struct that `raster` makes for its poses.
    ///
    /// ```
    /// use vkrt::scene::{Material, Poses, Vertex};
    ///
    /// #[vkrt::raster(vertex = Vertex, vert = r#"#version 450
    ///     layout(push_constant) uniform Push { mat4 ProjViewPose; mat4 Pose; };
    ///     layout(location = 0) in vec3 position;
    ///     void main() { gl_Position = ProjViewPose * vec4(position, 1); }
    /// "#, frag = r#"#version 450
    ///     layout(location = 0) out vec4 color;
    ///     void main() { color = vec4(gl_FragCoord.zzz, 1); }
    /// "#)]
    /// struct Fog { #[push] push: Poses }
    ///
    /// let fog: Material = Material::per_node(|push| Fog { push });
    /// ```
    pub fn per_node<R>(raster: impl Fn(Poses) -> R + Send + Sync + 'static) -> Self
    where
        R: Raster<Vertex = S::Vertex, Instance = ()>,
    {
        Self::custom(Arc::new(move |pass, Group { mesh, view, poses, range, .. }| {
            for pose in poses {
                pass.draw(&raster(Poses { proj_view_pose: view.proj_view * pose, pose }), mesh.clone())?;
            }
            Ok(range.len())
        }))
    }

    /// Draws all nodes with one mesh at once, with the `#[raster(.., instance = Instance)]` struct
    /// that `raster` makes for the view.
    pub fn instanced<R>(raster: impl Fn(&View) -> R + Send + Sync + 'static) -> Self
    where
        R: Raster<Vertex = S::Vertex, Instance = Instance>,
    {
        Self::custom(Arc::new(move |pass, Group { mesh, view, instances, range, .. }| {
            pass.draw(&raster(view), mesh.instances(instances).instance_range(range)).map(|()| 1)
        }))
    }

    fn custom(draw: Arc<Custom<S::Vertex>>) -> Self {
        // The colour becomes the bottom row of each instance's pose.
        let mut material = Self::unlit(Vec4::W);
        material.style.custom = Some(Shared(draw));
        material
    }

    /// Multiplies a built-in material's colour by an image, or by one paired with a sampler. Use an
    /// `Srgb` format for pictures. In 3D the image's alpha counts only after [`Material::with_alpha`].
    #[must_use]
    pub fn with_texture(mut self, texture: impl Into<Texture>) -> Self {
        self.texture = self.style.custom.is_none().then(|| Picture(texture.into()));
        self
    }

    /// Sets what alpha means.
    #[must_use]
    pub fn with_alpha(mut self, alpha: Alpha) -> Self {
        self.style.alpha = alpha;
        self
    }

    /// The linear RGBA colour of a built-in material.
    pub fn color(&self) -> Vec4 {
        self.color
    }

    /// The same built-in material in another colour, with alpha meaning what it did.
    #[must_use]
    pub fn with_color(self, color: impl Into<Vec4>) -> Self {
        Self { color: if self.style.custom.is_some() { self.color } else { color.into() }, ..self }
    }
}
