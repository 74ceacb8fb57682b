//! Renderers only follow what changed, so after any edits they must agree with a painter that
//! starts from nothing.

use crate::common::{noise, with_gpu};
use crate::picture::{BLACK, Picture, at, card, stage};
use vkrt::Result;
use vkrt::format::Rgba8Srgb;
use vkrt::glam::{Affine3A, Vec3, Vec4};
use vkrt::scene::{Material, Mesh, Node, Renderer, Scene, SceneError};

const SIDE: u32 = 12;

/// Draws the unit cards of a scene from local poses alone. `None` marks a pixel where two are too
/// close in depth to call.
fn paint(scene: &Scene, camera: Node) -> Result<Vec<Option<Vec4>>> {
    let mut cards = Vec::new();
    let mut pending = vec![(scene.root(), scene.pose(camera)?.inverse())];
    while let Some((node, above)) = pending.pop() {
        let pose = above * scene.pose(node)?;
        pending.extend(scene.children(node)?.map(|child| (child, pose)));
        if scene.mesh(node)?.is_some() && scene.is_visible(node)? {
            cards.push((pose.translation, scene.material(node)?.color()));
        }
    }
    cards.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
    let mut pixels = vec![(f32::MIN, Some(BLACK)); (SIDE * SIDE) as usize];
    for (at, color) in cards {
        let [x, y] = [at.x, -at.y].map(|along| (along + SIDE as f32 / 2.0).floor() as i32 as u32);
        if x < SIDE && y < SIDE {
            let (depth, under) = pixels[(y * SIDE + x) as usize];
            let over = under.map(|under| under.lerp(color, color.w).with_w(1.0));
            pixels[(y * SIDE + x) as usize] = (at.z, over.filter(|_| at.z - depth > 1e-3));
        }
    }
    Ok(pixels.into_iter().map(|(_, color)| color).collect())
}

fn edit(
    scene: &mut Scene,
    nodes: &mut Vec<Node>,
    meshes: &[Mesh],
    random: &mut impl FnMut(usize) -> usize,
) -> Result<()> {
    let (node, other) = (nodes[random(nodes.len())], nodes[random(nodes.len())]);
    let pose = at(random(9) as f32 - 4.0, random(9) as f32 - 4.0, random(4096) as f32 / 1024.0 - 2.0)
        * Affine3A::from_scale(Vec3::new([1.0, -1.0][random(2)], 1.0, 1.0));
    let color = Vec4::new(random(2) as f32, random(2) as f32, random(2) as f32, [1.0, 1.0, 0.5][random(3)]);
    let mesh = &meshes[random(meshes.len())];
    match random(16) {
        choice if choice < 4 || node == scene.root() => {
            nodes.push(scene.add_mesh(if choice % 2 == 0 { scene.root() } else { node }, mesh)?);
            scene.set_pose(nodes[nodes.len() - 1], pose)?;
        }
        4 | 5 => {
            scene.remove(node)?;
            nodes.retain(|&node| scene.contains(node));
        }
        6 => assert!(matches!(scene.reparent(node, other), Ok(()) | Err(SceneError::Cycle))),
        7 => scene.set_visible(node, random(3) > 0)?,
        8 => scene.set_mesh(node, Some(mesh).filter(|_| random(4) > 0))?,
        9 => scene.set_material(node, None)?,
        10 => scene.set_material(node, &Material::unlit(color).double_sided())?,
        11 => scene.set_material(node, &Material::unlit(color))?,
        _ => scene.set_pose(node, pose)?,
    }
    Ok(())
}

#[test]
fn random_edits_show_in_every_renderer_and_every_buffer() {
    with_gpu(|gpu| {
        let mut numbers = noise(4);
        let random = &mut |below: usize| numbers.next().unwrap() as usize % below;
        let (mut scene, camera) = stage(SIDE as f32)?;
        let (mut nodes, meshes) = (vec![scene.root()], [(); 3].map(|()| card(1.0)));
        let mut renderers = [Renderer::new(gpu), Renderer::new(gpu)];
        let (spare, mut held) = (vkrt::Image2D::<Rgba8Srgb>::new(gpu, [1, 1])?, Vec::new());
        let mut checked = 0;
        for frame in 0..240 {
            for _ in 0..[0, 1, 3, 12][random(4)] {
                edit(&mut scene, &mut nodes, &meshes, random)?;
            }
            if frame % 8 == 0 {
                scene.set_pose(camera, at(random(7) as f32 - 3.5, random(7) as f32 - 3.5, 100.0))?;
            }
            // A crowd that comes and goes makes the buffers grow and be compacted.
            if frame % 100 == 50 {
                let crowd = scene.add(scene.root())?;
                scene.set_pose(crowd, at(99.0, 0.0, 0.0))?;
                (0..5000).try_for_each(|_| scene.add_mesh(crowd, &meshes[frame / 100]).map(drop))?;
                renderers[0].render(&mut scene, camera, [SIDE; 2])?;
                scene.remove(crowd)?;
            }
            // Commands that are never submitted keep buffers busy, so that others fall behind.
            if random(5) == 0 {
                held.push(gpu.commands()?);
                renderers[0].record(held.last_mut().unwrap(), &mut scene, camera, spare.overwrite())?;
            }
            held.retain(|_| random(6) > 0);

            let wanted = paint(&scene, camera)?;
            let due = if frame % 20 < 2 || frame % 20 == 5 { 2 } else { 1 };
            for renderer in &mut renderers[..due] {
                let picture = Picture::of(&renderer.render(&mut scene, camera, [SIDE; 2])?)?;
                for (index, color) in (0..).zip(&wanted).filter_map(|(index, color)| Some((index, (*color)?)))
                {
                    picture.expect(index % SIDE, index / SIDE, color);
                    checked += usize::from(color != BLACK);
                }
            }
        }
        assert!(checked > 5000, "only {checked} pixels showed a card");
        Ok(())
    });
}
