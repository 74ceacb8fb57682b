//! Nodes, poses, meshes and the change signal, with no device.

use crate::picture::{BLUE, RED, WHITE, at};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use vkrt::Result;
use vkrt::glam::{Affine3A, Vec3, Vec4};
use vkrt::scene::{
    Camera, Light, Material, Mesh, Mesh2D, Renderer, Scene, SceneError, Vertex, Vertex2D, srgb,
};

#[test]
fn world_poses_follow_parents_and_reparenting() -> Result<()> {
    let mut scene: Scene = Scene::new();
    let (arm, other) = (scene.add(scene.root())?, scene.add(scene.root())?);
    let hand = scene.add(arm)?;
    scene.set_pose(arm, at(1.0, 0.0, 0.0) * Affine3A::from_rotation_z(std::f32::consts::FRAC_PI_2))?;
    scene.set_pose(hand, at(2.0, 0.0, 0.0))?;
    scene.set_pose(other, at(0.0, 0.0, 5.0))?;
    assert!(scene.world_pose(hand)?.translation.abs_diff_eq([1.0, 2.0, 0.0].into(), 1e-6));

    scene.reparent(arm, other)?;
    assert!(scene.world_pose(hand)?.translation.abs_diff_eq([1.0, 2.0, 5.0].into(), 1e-6));
    assert_eq!((scene.parent(arm)?, scene.parent(scene.root())?), (Some(other), None));
    assert_eq!(scene.subtree(scene.root())?.collect::<Vec<_>>(), [scene.root(), other, arm, hand]);
    scene.set_world_pose(hand, at(7.0, 8.0, 9.0))?;
    assert!(scene.world_pose(hand)?.abs_diff_eq(at(7.0, 8.0, 9.0), 1e-5));
    Ok(())
}

#[test]
fn material_and_visibility_come_from_ancestors() -> Result<()> {
    let mut scene = Scene::new();
    let top = scene.add(scene.root())?;
    let middle = scene.add(top)?;
    let leaf = scene.add(middle)?;
    assert_eq!(scene.material(leaf)?, Material::unlit(WHITE));
    scene.set_material(top, &Material::lit(RED))?;
    scene.set_material(middle, &Material::unlit(BLUE))?;
    assert_eq!(scene.material(leaf)?, Material::unlit(BLUE));
    scene.set_material(middle, None)?;
    assert_eq!(scene.material(leaf)?, Material::lit(RED));
    scene.set_visible(middle, false)?;
    assert_eq!([top, middle, leaf].map(|node| scene.is_visible(node)), [true, false, false].map(Ok));
    Ok(())
}

#[test]
fn bad_handles_and_cycles_are_refused_and_change_nothing() -> Result<()> {
    let mut scene: Scene = Scene::new();
    let top = scene.add(scene.root())?;
    let leaf = scene.add_light(top, Light::point(1.0))?;
    let revision = scene.revision();
    for (node, parent) in [(top, leaf), (top, top), (leaf, leaf), (scene.root(), top)] {
        assert_eq!(scene.reparent(node, parent), Err(SceneError::Cycle));
    }
    assert_eq!(scene.remove(scene.root()), Err(SceneError::RemoveRoot));
    assert_eq!(scene.add(Scene::new().root()), Err(SceneError::ForeignNode));
    assert_eq!(scene.camera(top), Err(SceneError::NotACamera));
    assert_eq!((scene.revision(), scene.node_count(), scene.parent(leaf)?), (revision, 3, Some(top)));

    scene.set_name(leaf, "lamp")?;
    scene.set_pose(leaf, at(1.0, 2.0, 3.0))?;
    assert_eq!(scene.find(top, "lamp")?, Some(leaf));
    scene.remove(top)?;
    // These take the places of the two.
    for node in [scene.add(scene.root())?, scene.add(scene.root())?] {
        assert_eq!(
            (scene.light(node)?, scene.name(node)?, scene.pose(node)?),
            (None, None, Affine3A::IDENTITY)
        );
    }
    assert!(!scene.contains(top));
    assert_eq!(scene.set_pose(leaf, Affine3A::IDENTITY), Err(SceneError::StaleNode));
    assert_eq!(scene.reparent(leaf, scene.root()), Err(SceneError::StaleNode));
    assert_eq!(scene.remove(top), Err(SceneError::StaleNode));
    Ok(())
}

#[test]
fn a_chain_built_by_reparenting_can_be_100_000_deep() -> Result<()> {
    let (mut scene, mesh) = (Scene::new(), Mesh::cuboid([2.0; 3]));
    let mut chain = vec![scene.root()];
    for depth in 0..100_000 {
        chain.push(scene.add_mesh(scene.root(), &mesh)?);
        scene.reparent(chain[depth + 1], chain[depth])?;
        scene.set_pose(chain[depth + 1], at(1.0, 0.0, 0.0))?;
    }
    assert_eq!(scene.world_pose(chain[100_000])?, at(100_000.0, 0.0, 0.0));
    assert_eq!(scene.reparent(chain[1], chain[100_000]), Err(SceneError::Cycle));
    let bounds = scene.bounds(chain[11])?.unwrap();
    assert_eq!((bounds.min(), bounds.max()), (Vec3::new(10.0, -1.0, -1.0), Vec3::new(100_001.0, 1.0, 1.0)));
    scene.remove(chain[1])?;
    assert_eq!((scene.node_count(), scene.bounds(scene.root())?), (1, None));
    Ok(())
}

#[test]
fn each_edit_and_each_batch_raises_the_signal_once() -> Result<()> {
    let mut scene = Scene::new();
    let [(first, kept), (second, dropped)] = [(); 2].map(|()| {
        let count = Arc::new(AtomicU32::new(0));
        (count.clone(), scene.subscribe(move || _ = count.fetch_add(1, Relaxed)))
    });
    let (root, mesh) = (scene.root(), Mesh::sphere(1.0));
    let node = scene.add_mesh(root, &mesh)?;
    let camera = scene.add_camera(node, Camera::perspective())?;
    scene.set_pose(node, at(1.0, 0.0, 0.0))?;
    scene.look_at(camera, [0.0, 0.0, 1.0], [0.0; 3])?;
    scene.set_visible(node, false)?;
    scene.set_material(node, &Material::lit(RED))?;
    scene.replace_mesh(&mesh, &Mesh::plane([1.0; 2]));
    scene.set_mesh(node, None)?;
    scene.set_light(node, Light::ambient(1.0))?;
    scene.set_camera(camera, Camera::orthographic())?;
    scene.set_background(RED);
    scene.reparent(camera, root)?;
    scene.remove(node)?;
    assert!(scene.remove(node).is_err());
    assert_eq!([&first, &second].map(|count| count.swap(0, Relaxed)), [13, 13]);

    drop(dropped);
    scene.batch(|scene| (0..10).try_for_each(|_| scene.batch(|scene| scene.add(root).map(drop))))?;
    scene.batch(|_| {});
    assert_eq!([&first, &second].map(|count| count.swap(0, Relaxed)), [1, 0]);

    let interrupted = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        scene.batch(|scene| {
            scene.notify();
            std::panic::resume_unwind(Box::new(()));
        })
    }));
    scene.notify();
    assert_eq!((interrupted.is_err(), first.load(Relaxed)), (true, 2));
    drop(kept);
    Ok(())
}

#[test]
fn broken_meshes_are_refused() {
    let three = [Vertex::default(); 3];
    let mesh = |vertices: &[Vertex], indices: &[u32]| <Mesh>::new(vertices, indices);
    assert_eq!(mesh(&three, &[0, 1, 3]), Err(SceneError::Index { index: 3, vertices: 3 }));
    assert_eq!(mesh(&three, &[0, 1]), Err(SceneError::IndexCount { indices: 2, per_primitive: 3 }));
    assert_eq!(
        mesh(&[Vertex { position: Vec3::NAN, ..three[0] }], &[]),
        Err(SceneError::Position { vertex: 0 })
    );
    let colored = mesh(&three, &[0, 1, 2]).and_then(|mesh| mesh.with_colors([RED]));
    assert_eq!(colored, Err(SceneError::ColorCount { colors: 1, vertices: 3 }));
    assert_eq!(Mesh2D::polygon([[0.0, 0.0], [f32::INFINITY, 0.0]]), Err(SceneError::Position { vertex: 1 }));
}

#[test]
fn built_in_meshes_face_outwards_and_have_their_area() {
    let sphere = 4.0 * std::f32::consts::PI * 9.0;
    for (mesh, area) in
        [(Mesh::cuboid([1.0, 2.0, 3.0]), 22.0), (Mesh::plane([2.0, 3.0]), 6.0), (Mesh::sphere(3.0), sphere)]
    {
        let triangles = mesh.indices().as_chunks().0.iter().map(|&corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|index| mesh.vertices()[index as usize]);
            let normal = (b.position - a.position).cross(c.position - a.position);
            assert!(normal.normalize().dot(a.normal) > 0.99 && a.normal.dot(a.position) >= 0.0);
            normal.length() / 2.0
        });
        assert!((triangles.sum::<f32>() / area - 1.0).abs() < 0.01);
    }
}

#[test]
fn types_have_their_stated_shapes() {
    fn shared<T: Send + Sync>() {}
    shared::<(Scene, Renderer, Mesh, Material)>();
    assert_eq!((size_of::<Vertex>(), size_of::<Vertex2D>()), (32, 16));
    assert!(srgb(0xff800a).abs_diff_eq(Vec4::new(1.0, 0.21586, 0.003035, 1.0), 1e-5));
}
