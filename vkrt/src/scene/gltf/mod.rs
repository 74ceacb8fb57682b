//! Models from `.gltf` and `.glb` files.

mod accessor;
mod error;
mod files;
mod geometry;
mod materials;
mod schema;
mod source;

pub use error::GltfError;

use super::workers::Workers;
use super::{Material, Mesh, Node, Scene, SceneError};
use crate::{Gpu, Result};
use error::{At, Budget};
use files::Files;
use glam::{Affine3A, Mat4, Quat, Vec3};
use materials::Materials;
use source::Source;
use std::collections::BTreeSet;
use std::iter::repeat;
use std::path::Path;

const MAX_FILE_BYTES: u64 = 1 << 31;
const MAX_JSON_BYTES: u64 = 1 << 28;
const MAX_JSON_OBJECTS: u64 = 1 << 23;
const MAX_DECODED_BYTES: u64 = 1 << 31;
const MAX_NODES: u64 = 1 << 22;

const MOST_THREADS: usize = 16;
/// Decoding this much of a buffer takes about as long as starting a few threads.
const BYTES_A_THREAD: usize = 1 << 19;

/// Enough for work of so many worthwhile shares.
fn workers_for(shares: usize) -> Workers {
    Workers::new(shares.clamp(1, MOST_THREADS))
}

#[derive(Debug)]
struct Part {
    /// An earlier part, or `None` for the model's top.
    parent: Option<usize>,
    name: Option<Box<str>>,
    pose: Affine3A,
    mesh: Option<usize>,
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
    /// The primitives of each of the file's meshes that a part shows.
    meshes: Vec<Vec<(Mesh, Material)>>,
}

impl Model {
    /// Reads a file, and those that it names in its own folder and below. Textures go to the device.
    /// A large model is decoded on several threads.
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
        let parts = read_parts(&source.document)?;
        Ok(Self { meshes: read_meshes(gpu, &source, &parts)?, parts })
    }
}

/// The nodes of the scene, each before its children.
fn read_parts(document: &schema::Document) -> error::Result<Vec<Part>> {
    let (mut visited, budget) = (vec![false; document.nodes.len()], Budget::new("nodes", MAX_NODES));
    let mut pending: Vec<_> = roots(document)?.into_iter().rev().map(|node| (node, None)).collect();
    let mut parts = Vec::new();
    while let Some((index, parent)) = pending.pop() {
        let at = At("nodes", index);
        let node = at.find(&document.nodes)?;
        if std::mem::replace(&mut visited[index], true) {
            return Err(at.invalid("has two parents, or is its own ancestor"));
        }
        let mesh = node.mesh.map(|mesh| At("meshes", mesh).find(&document.meshes)).transpose()?;
        let children = mesh.map(|mesh| mesh.primitives.len()).filter(|&count| count > 1);
        budget.charge(1 + children.unwrap_or(0) as u64)?;
        pending.extend(node.children.iter().rev().map(|&child| (child, Some(parts.len()))));
        parts.push(Part { parent, name: node.name.clone(), pose: pose(node, at)?, mesh: node.mesh });
    }
    Ok(parts)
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

fn read_meshes(gpu: &Gpu, source: &Source<'_>, parts: &[Part]) -> Result<Vec<Vec<(Mesh, Material)>>> {
    let (document, plain) = (&source.document, schema::Material::default());
    let shown: BTreeSet<usize> = parts.iter().filter_map(|part| part.mesh).collect();
    let primitives = shown.iter().flat_map(|&mesh| document.meshes[mesh].primitives.iter().zip(repeat(mesh)));
    let shares = document.buffers.iter().map(|buffer| buffer.byte_length as usize / BYTES_A_THREAD).sum();
    let read = workers_for(primitives.clone().count().min(shares)).try_map(primitives, |(json, mesh)| {
        let find = |index| At("materials", index).find(&document.materials);
        let material = json.material.map_or(Ok(&plain), find)?;
        let texture = material.pbr_metallic_roughness.base_color_texture.as_deref();
        let geometry = geometry::read(source, json, texture, At("meshes", mesh))?;
        error::Result::Ok(geometry.map(|geometry| (mesh, material, geometry)))
    })?;
    let mut materials = Materials::new(gpu, source, read.iter().flatten().map(|&(_, material, _)| material))?;
    let mut meshes = vec![Vec::new(); document.meshes.len()];
    for (index, material, (mesh, can_be_lit)) in read.into_iter().flatten() {
        meshes[index].push((mesh, materials.convert(material, can_be_lit)?));
    }
    Ok(meshes)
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
                let primitives = part.mesh.map_or(&[][..], |mesh| &model.meshes[mesh]);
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
