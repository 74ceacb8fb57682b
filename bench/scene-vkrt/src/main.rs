//! The scene workloads on vkrt.

mod heap;

use common::cubes::SIZE;
use common::scene::{self, EYE, LIGHT, Look, MATERIALS, MESHES, Subject};
use common::{Bench, wanted};
use std::path::Path;
use vkrt::format::{Rgba8Srgb, Rgba32F};
use vkrt::glam::{Affine3A, Quat, Vec3};
use vkrt::scene::{Camera, Light, Material, Mesh, Model, Node, Renderer, Scene};
use vkrt::{Gpu, Image2D};

struct Vkrt {
    gpu: Gpu,
    renderer: Renderer,
    scene: Scene,
    camera: Node,
    meshes: Vec<Mesh>,
    materials: Vec<Material>,
    image: Option<Image2D<Rgba8Srgb>>,
}

impl Subject for Vkrt {
    type Node = Node;
    type Pose = Affine3A;

    fn pose(rotation: [f32; 4], translation: [f32; 3]) -> Affine3A {
        Affine3A::from_rotation_translation(Quat::from_array(rotation), translation.into())
    }

    fn reset(&mut self, look: Look, side: f32) -> Node {
        self.scene = Scene::new();
        let root = self.scene.root();
        let lens = Camera { near: 1.0, far: 2.0 * EYE, ..Camera::orthographic() };
        self.camera = self.scene.add_camera(root, lens.with_screen(SIZE.map(|side| side as f32))).unwrap();
        self.dolly(0.0);
        if look == Look::Lit {
            self.scene.add_light(root, Light::ambient(0.3)).unwrap();
            self.scene.add_light(root, Light::directional(LIGHT, 0.7)).unwrap();
        }
        let meshes = if matches!(look, Look::Meshes | Look::Textures) { MESHES } else { 1 };
        self.meshes = (0..meshes).map(|_| Mesh::cuboid([side; 3])).collect();
        let material = |[r, g, b]: [f32; 3]| match look {
            Look::Flat | Look::Meshes => Material::unlit([r, g, b, 1.0]),
            Look::Lit => Material::lit([r, g, b, 1.0]),
            Look::Textures => Material::unlit([1.0; 4])
                .with_texture(Image2D::<Rgba32F>::from_texels(&self.gpu, [1, 1], &[[r, g, b, 1.0]]).unwrap()),
        };
        self.materials = (0..MATERIALS).map(scene::color).map(material).collect();
        root
    }

    fn add_group(&mut self, parent: &mut Node) -> Node {
        self.scene.add(*parent).unwrap()
    }

    fn add_cube(&mut self, parent: &mut Node, mesh: usize, material: usize) -> Node {
        let mut node = self.scene.add_mesh(*parent, &self.meshes[mesh % self.meshes.len()]).unwrap();
        self.set_material(&mut node, material);
        node
    }

    fn add_model(&mut self, parent: &mut Node, path: &Path) {
        self.scene.add_model(*parent, &Model::open(&self.gpu, path).unwrap()).unwrap();
    }

    #[inline]
    fn set_pose(&mut self, node: &mut Node, pose: Affine3A) {
        self.scene.set_pose(*node, pose).unwrap();
    }

    fn set_material(&mut self, node: &mut Node, material: usize) {
        self.scene.set_material(*node, &self.materials[material]).unwrap();
    }

    fn reparent(&mut self, node: &mut Node, parent: &mut Node) {
        self.scene.reparent(*node, *parent).unwrap();
    }

    fn remove(&mut self, node: &mut Node) {
        self.scene.remove(*node).unwrap();
    }

    fn dolly(&mut self, distance: f32) {
        self.scene.set_pose(self.camera, Affine3A::from_translation(Vec3::Z * (EYE + distance))).unwrap();
    }

    fn submit(&mut self) {
        self.image = Some(self.renderer.render(&mut self.scene, self.camera, SIZE).unwrap());
    }

    fn wait(&mut self) {
        self.gpu.wait().unwrap();
    }

    fn pixels(&mut self) -> Vec<[u8; 3]> {
        self.image.as_ref().unwrap().to_vec().unwrap().into_iter().map(|[r, g, b, _]| [r, g, b]).collect()
    }
}

fn main() {
    let (gpu, scene) = (Gpu::new().unwrap(), Scene::new());
    let bench = Bench::new("vkrt", &gpu.info().name);
    let (renderer, camera) = (Renderer::new(&gpu), scene.root());
    let vkrt = &mut Vkrt { gpu, renderer, scene, camera, meshes: vec![], materials: vec![], image: None };
    if wanted("scene") {
        scene::run(&bench, vkrt);
        scene::growth(&bench, vkrt, heap::bytes_in_use);
    }
    if wanted("gltf") {
        scene::gltf(&bench, vkrt);
    }
}
