//! Models from `.gltf` and `.glb` files.

mod accessor;
mod error;
mod geometry;
mod materials;
mod schema;
mod source;

pub use error::GltfError;

use super::{Material, Mesh, Node, Scene, SceneError};
use crate::{Gpu, Result};
use error::{At, Budget};
use glam::{Affine3A, Mat4, Quat, Vec3};
use materials::Materials;
use source::{Files, Source};
use std::path::Path;
use std::sync::Arc;

const MAX_FILE_BYTES: u64 = 1 << 31;
const MAX_JSON_BYTES: u64 = 1 << 28;
const MAX_JSON_OBJECTS: u64 = 1 << 23;
const MAX_DECODED_BYTES: u64 = 1 << 31;
const MAX_NODES: u64 = 1 << 22;

type Primitives = Arc<[(Mesh, Material)]>;

#[derive(Debug)]
struct Part {
    /// An earlier part, or `None` for the model's top.
    parent: Option<usize>,
    name: Option<Box<str>>,
    pose: Affine3A,
    primitives: Option<Primitives>,
}

/// The default scene of a glTF 2.0 file: its hierarchy, names, meshes and base-colour materials.
/// [`Scene::add_model`] adds it to a scene any number of times, and the copies are drawn together.
///
/// Skins, morph targets, animations, cameras and lights are left out. The extensions
/// `KHR_materials_unlit`, `KHR_mesh_quantization` and `KHR_texture_transform` are understood.
///
/// A model can have 2 GiB of files, 256 MiB of JSON with 8,388,608 objects, 2 GiB of decoded vertices,
/// indices and texels, and 4,194,304 nodes, counting each primitive of a mesh that has several.
#[derive(Debug)]
pub struct Model {
    parts: Vec<Part>,
}

impl Model {
    /// Reads a file, and those that it names in its own folder and below. Textures go to the device.
    ///
    /// # Errors
    /// [`Error::Gltf`](crate::Error::Gltf) if a file is missing, broken, past a limit or outside that folder, or the model
    /// requires another extension; any other if the device refuses a texture.
    pub fn open(gpu: &Gpu, path: impl AsRef<Path>) -> Result<Self> {
        Self::open_within(gpu, &path, path.as_ref().parent().unwrap_or(path.as_ref()))
    }

    /// As [`open`](Self::open), for a model that may name files anywhere under `folder`.
    pub fn open_within(gpu: &Gpu, path: impl AsRef<Path>, folder: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let files = Files::none();
        let bytes = files.read(path)?;
        Self::load(gpu, &bytes, files.within(path.parent().unwrap_or(path), folder.as_ref())?)
    }

    /// As [`open`](Self::open), for the bytes of a model that names no other file.
    pub fn decode(gpu: &Gpu, bytes: &[u8]) -> Result<Self> {
        let files = Files::none();
        files.charge(bytes.len() as u64)?;
        Self::load(gpu, bytes, files)
    }

    fn load(gpu: &Gpu, bytes: &[u8], files: Files) -> Result<Self> {
        let source = Source::parse(bytes, files)?;
        let (document, mut materials) = (&source.document, Materials::new(gpu, &source));
        let (mut meshes, mut parts) = (vec![None; document.meshes.len()], Vec::new());
        let (mut visited, budget) = (vec![false; document.nodes.len()], Budget::new("nodes", MAX_NODES));
        let mut pending: Vec<_> = roots(document)?.into_iter().rev().map(|node| (node, None)).collect();
        while let Some((index, parent)) = pending.pop() {
            let at = At("nodes", index);
            let node = at.find(&document.nodes)?;
            if std::mem::replace(&mut visited[index], true) {
                return Err(at.invalid("has two parents, or is its own ancestor").into());
            }
            budget.charge(1)?;
            let mut primitives: Option<Primitives> = None;
            if let Some(mesh) = node.mesh {
                let json = At("meshes", mesh).find(&document.meshes)?;
                budget.charge(if json.primitives.len() > 1 { json.primitives.len() as u64 } else { 0 })?;
                primitives = Some(match &mut meshes[mesh] {
                    Some(read) => Arc::clone(read),
                    unread => {
                        unread.insert(read_mesh(&source, &mut materials, json, At("meshes", mesh))?).clone()
                    }
                });
            }
            pending.extend(node.children.iter().rev().map(|&child| (child, Some(parts.len()))));
            parts.push(Part { parent, name: node.name.clone(), pose: pose(node, at)?, primitives });
        }
        Ok(Self { parts })
    }
}

/// The top nodes of the default scene, or else of the first, or with no scene all that have no parent.
fn roots(document: &schema::Document) -> error::Result<Vec<usize>> {
    if document.scene.is_some() || !document.scenes.is_empty() {
        return Ok(At("scenes", document.scene.unwrap_or(0)).find(&document.scenes)?.nodes.clone());
    }
    let children: foldhash::HashSet<_> = document.nodes.iter().flat_map(|node| &node.children).collect();
    Ok((0..document.nodes.len()).filter(|node| !children.contains(node)).collect())
}

fn pose(node: &schema::Node, at: At) -> error::Result<Affine3A> {
    let pose = match &node.matrix {
        Some(matrix) => Affine3A::from_mat4(Mat4::from_cols_array(matrix)),
        None => Affine3A::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation).normalize()),
            node.translation.unwrap_or_default().into(),
        ),
    };
    if pose.is_finite() { Ok(pose) } else { Err(at.invalid("has a transform that is not finite")) }
}

fn read_mesh(
    source: &Source<'_>,
    materials: &mut Materials<'_>,
    json: &schema::Mesh,
    at: At,
) -> Result<Primitives> {
    let (mut primitives, plain) = (Vec::new(), schema::Material::default());
    for primitive in &json.primitives {
        let find = |index| At("materials", index).find(&source.document.materials);
        let material = primitive.material.map_or(Ok(&plain), find)?;
        let texture = material.pbr_metallic_roughness.base_color_texture.as_deref();
        if let Some((mesh, can_be_lit)) = geometry::read(source, primitive, texture, at)? {
            primitives.push((mesh, materials.convert(material, can_be_lit)?));
        }
    }
    Ok(primitives.into())
}

impl Scene {
    /// Adds a copy of a model under a new node, which it returns, and raises the signal once. A mesh
    /// with several primitives becomes a child node for each.
    pub fn add_model(&mut self, parent: Node, model: &Model) -> Result<Node, SceneError> {
        self.batch(|scene| {
            let (top, mut nodes) = (scene.add(parent)?, Vec::with_capacity(model.parts.len()));
            for part in &model.parts {
                let node = scene.add(part.parent.map_or(top, |parent| nodes[parent]))?;
                scene.set_pose(node, part.pose)?;
                part.name.as_ref().map_or(Ok(()), |name| scene.set_name(node, name))?;
                let primitives = part.primitives.as_deref().unwrap_or_default();
                for (mesh, material) in primitives {
                    let holder = if primitives.len() == 1 { node } else { scene.add(node)? };
                    scene.set_mesh(holder, mesh)?;
                    scene.set_material(holder, material)?;
                }
                nodes.push(node);
            }
            Ok(top)
        })
    }
}
