//! Small scenes to draw, and checks of what was drawn.

use std::path::Path;
use vkrt::format::Rgba8Srgb;
use vkrt::glam::{Affine3A, Vec3, Vec4};
use vkrt::scene::{Camera, Material, Mesh, Node, Renderer, Scene, Space};
use vkrt::{Gpu, Image2D, Result};

pub const BLACK: Vec4 = Vec4::W;
pub const WHITE: Vec4 = Vec4::ONE;
pub const RED: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);
pub const GREEN: Vec4 = Vec4::new(0.0, 1.0, 0.0, 1.0);
pub const BLUE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

pub fn grey(level: f32) -> Vec4 {
    Vec3::splat(level).extend(1.0)
}

/// A linear colour as an sRGB target stores it.
pub fn encode(color: Vec4) -> [u8; 4] {
    let curve = |linear: f32| {
        if linear <= 0.0031308 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
    };
    color.truncate().map(curve).extend(color.w).to_array().map(|channel| (channel * 255.0).round() as u8)
}

#[derive(PartialEq)]
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    pub fn of(image: &Image2D<Rgba8Srgb>) -> Result<Self> {
        Ok(Self { size: image.size(), pixels: image.to_vec()? })
    }

    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.size[0] + x) as usize]
    }

    pub fn shows(&self, x: u32, y: u32, color: Vec4) -> bool {
        self.at(x, y).iter().zip(encode(color)).all(|(got, wanted)| got.abs_diff(wanted) <= 2)
    }

    #[track_caller]
    pub fn expect(&self, x: u32, y: u32, color: Vec4) {
        assert!(self.shows(x, y, color), "({x}, {y}) is {:?}, not {:?}", self.at(x, y), encode(color));
    }

    #[track_caller]
    pub fn expect_all(&self, color: impl Fn(u32, u32) -> Vec4) {
        for index in 0..self.pixels.len() as u32 {
            let (x, y) = (index % self.size[0], index / self.size[0]);
            self.expect(x, y, color(x, y));
        }
    }

    /// The pixels outside the range of values that `other` has within one pixel of it. Drivers
    /// place samples differently, so edges may differ that much.
    fn strays_from(&self, other: &Self, tolerance: u8) -> Vec<(u32, u32)> {
        let [width, height] = self.size;
        let near = |at: u32, len: u32| at.saturating_sub(1)..(at + 2).min(len);
        let fits = |x, y, channel: usize| {
            let around = near(y, height).flat_map(|y| near(x, width).map(move |x| other.at(x, y)[channel]));
            let (low, high) =
                around.fold((u8::MAX, 0), |(low, high), value| (low.min(value), high.max(value)));
            (low.saturating_sub(tolerance)..=high.saturating_add(tolerance)).contains(&self.at(x, y)[channel])
        };
        let all = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        all.filter(|&(x, y)| self.at(x, y) != other.at(x, y) && !(0..4).all(|channel| fits(x, y, channel)))
            .collect()
    }
}

/// Compares an image with a reference under the repository's root, or with `VKRT_REFRESH=1` replaces that.
#[track_caller]
pub fn expect_reference(image: &Image2D<Rgba8Srgb>, reference: &str, tolerance: u8) -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(reference);
    if std::env::var_os("VKRT_REFRESH").is_some_and(|value| value == "1") {
        image.save(&path)?;
    }
    let (got, wanted) = (Picture::of(image)?, Picture::of(&Image2D::open(image.gpu(), &path)?)?);
    assert_eq!(got.size, wanted.size);
    // A sliver between two edges can gain or lose a sample, which no neighbour shows.
    let strays = [got.strays_from(&wanted, tolerance), wanted.strays_from(&got, tolerance)].concat();
    if let Some(&(x, y)) = strays.get(got.pixels.len() / 20_000) {
        let (got, wanted) = (got.at(x, y), wanted.at(x, y));
        panic!("({x}, {y}) is {got:?}, but {wanted:?} in {reference}; VKRT_REFRESH=1 replaces references");
    }
    Ok(())
}

pub fn draw<S: Space>(gpu: &Gpu, scene: &mut Scene<S>, camera: Node<S>, size: [u32; 2]) -> Result<Picture> {
    Picture::of(&Renderer::new(gpu).render(scene, camera, size)?)
}

/// A scene whose orthographic camera, at z = 100, shows a square of `side` units around the origin.
pub fn stage(side: f32) -> Result<(Scene, Node)> {
    let mut scene = Scene::new();
    let camera = scene
        .add_camera(scene.root(), Camera { far: 200.0, ..Camera::orthographic().with_screen([side; 2]) })?;
    scene.set_pose(camera, at(0.0, 0.0, 100.0))?;
    Ok((scene, camera))
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

/// A square that faces +Z, with its texture upright.
pub fn card(side: f32) -> Mesh {
    let plane = Mesh::plane([side; 2]);
    let stand = |v: Vec3| Vec3::new(v.x, -v.z, v.y);
    let vertices = plane.vertices().iter().map(|v| vkrt::scene::Vertex {
        position: stand(v.position),
        normal: stand(v.normal),
        ..*v
    });
    Mesh::new(vertices.collect::<Vec<_>>(), plane.indices()).unwrap()
}

pub fn put(scene: &mut Scene, mesh: &Mesh, material: &Material, pose: Affine3A) -> Result<Node> {
    let node = scene.add_mesh(scene.root(), mesh)?;
    scene.set_material(node, material)?;
    scene.set_pose(node, pose)?;
    Ok(node)
}

/// A texture of red and green over blue and white.
pub fn quarters(gpu: &Gpu) -> Result<Image2D<Rgba8Srgb>> {
    Image2D::from_texels(gpu, [2, 2], &[RED, GREEN, BLUE, WHITE].map(encode))
}

pub fn quarter(x: u32, y: u32) -> Vec4 {
    [[RED, GREEN], [BLUE, WHITE]][y as usize][x as usize]
}
